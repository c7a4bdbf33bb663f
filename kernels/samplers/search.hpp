// A search is an update that asks for a log density at one trial after another:
//
//   is_open()             whether it wants another evaluation
//   trial()               where
//   share()               how much of that evaluation's work counts for each chain
//   observe(log_density)  takes the answer
//   finish()              adds to its tallies, and returns the result
//
// Compiled code so holds one copy of the density, and the interpreter evaluates it for many searches at once.
#pragma once

#include "kernels/config.hpp"

namespace manychain::kernels {

/// `log_density` takes a trial, and also the share if it counts its work.
template <class Search, class LogDensity>
MC_FN auto run_search(Search search, const LogDensity& log_density) {
  MC_NO_GPU_UNROLL
  while (search.is_open()) {
    if constexpr (requires { log_density(search.trial(), search.share()); }) {
      search.observe(log_density(search.trial(), search.share()));
    } else {
      search.observe(log_density(search.trial()));
    }
  }
  return search.finish();
}

}  // namespace manychain::kernels
