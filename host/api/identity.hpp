// What tells one run from another. Checkpoints hold these, so no release may change how they are computed.
#pragma once

#include <string>

#include "host/api/compiled.hpp"
#include "host/io/checkpoint/header.hpp"

namespace manychain::api {

[[nodiscard]] inline bool saves_draws(const Output& output) {
  return output.in_memory || !output.draws.empty() || !output.coda.empty();
}

/// Of its tokens, so comments and layout do not count.
[[nodiscard]] std::string digest_of_model(const text::Source& source);
/// Of names and numbers, so the files' formats do not count.
[[nodiscard]] std::string digest_of_arrays(const data::Arrays& arrays);

[[nodiscard]] checkpoint::Identity identity_of(const Problem& problem, const std::vector<graph::Monitor>& monitors,
                                               const RunOptions& options, const Output& output);

}  // namespace manychain::api
