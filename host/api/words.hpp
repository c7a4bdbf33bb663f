// Options as files record them, in the words of their flags.
#pragma once

#include <array>
#include <cstddef>

#include "manychain/options.hpp"

namespace manychain::api {

inline const char* word_for(Method method) {
  return std::array{"mcmc", "importance", "rejection"}.at(static_cast<std::size_t>(method));
}

inline const char* word_for(Sampler sampler) {
  return std::array{"auto", "metropolis", "slice", "hmc"}.at(static_cast<std::size_t>(sampler));
}

inline const char* word_for(Scan scan) { return scan == Scan::kFixed ? "fixed" : "random"; }

}  // namespace manychain::api
