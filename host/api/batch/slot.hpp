// What a thread has for one population: a set of chains with its own data, tuning and verdict.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

#include "host/api/session.hpp"

namespace manychain::api::batch {

/// The seed of a population with those data. It has 53 bits, so that R and every reader of JSON can hold it.
[[nodiscard]] std::uint64_t seed_for(std::uint64_t seed, std::string_view data_digest);

struct Slot {
  std::size_t position = 0;
  /// Those of the whole, but for one population's threads. `on_progress` says whether to go on, and `on_message` passes
  /// each distinct line to the calling thread once. They may be changed before `open`.
  RunOptions options;
  run::Devices devices;
  /// Waits until the other populations leave so many bytes, in place of those that it last asked for.
  std::function<void(std::size_t bytes)> reserve;
  /// Roughly what its outcome holds while earlier ones are awaited. It limits how far the others run ahead.
  std::size_t outcome_bytes = std::size_t{1} << 16;

  /// Chains on the shared devices, with the seed that goes with the problem's data.
  [[nodiscard]] std::unique_ptr<Session> open(const Problem& problem, Keeping keeping = {}) const;
  [[nodiscard]] bool is_stopped() const { return !options.on_progress({}); }
};

}  // namespace manychain::api::batch
