// Many populations side by side: each a set of chains with its own data, tuning and verdict.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include "host/api/session.hpp"

namespace manychain::api::batch {

/// The seed of a population with those data. It has 53 bits, so that R and every reader of JSON can hold it.
[[nodiscard]] std::uint64_t seed_for(std::uint64_t seed, std::string_view data_digest);

/// What a thread has for one population.
struct Seat {
  std::size_t position = 0;
  /// Those of the whole, but for one population's threads. `on_progress` says whether to go on, and `on_message` passes
  /// each distinct line to the calling thread once. They may be changed before `open`.
  RunOptions options;
  run::Devices devices;
  /// Roughly what its outcome holds while earlier ones are awaited. It limits how far the others run ahead.
  std::size_t outcome_bytes = std::size_t{1} << 16;

  /// Chains on the shared devices, with the seed that goes with the problem's data.
  [[nodiscard]] std::unique_ptr<Session> open(const Problem& problem, Keeping keeping = {}) const;
};

/// What the calling thread is to do with an outcome, when its turn comes.
using Delivery = std::function<void()>;

/// Calls `fit` for each position below `count`, on threads that end with the call. The calling thread runs their
/// deliveries in order, and the callbacks of `options`. It ignores `options.ranks`.
///
/// Returns false if `on_progress` stopped it. No fit that ends after that is delivered, so none that was cut short is.
/// An exception of `fit` stops the others and is passed on.
bool run_side_by_side(std::size_t count, const RunOptions& options, const std::function<Delivery(Seat&)>& fit);

/// The same, where `fit(seat)` returns an outcome for `take(outcome)`.
template <class Fit, class Take>
bool run_populations(std::size_t count, const RunOptions& options, const Fit& fit, const Take& take) {
  return run_side_by_side(count, options, [&](Seat& seat) -> Delivery {
    auto outcome = std::make_shared<std::invoke_result_t<Fit, Seat&>>(fit(seat));
    return [&take, outcome] { take(std::move(*outcome)); };
  });
}

}  // namespace manychain::api::batch
