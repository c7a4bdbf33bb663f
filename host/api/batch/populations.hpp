// Many populations side by side, with their outcomes in order.
#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include "host/api/batch/slot.hpp"

namespace manychain::api::batch {

/// What the calling thread is to do with an outcome, when its turn comes.
using Delivery = std::function<void()>;

/// The positions that nobody has taken yet, as other processes see them.
class Queue {
 public:
  virtual ~Queue() = default;

  /// None if all are taken, or too many outcomes wait for an earlier one.
  [[nodiscard]] virtual std::optional<std::size_t> claim() = 0;
  virtual void end(std::size_t position, Delivery delivery, std::size_t bytes) = 0;
  virtual void post(const std::string& message) = 0;
};

struct Help {
  /// Called every few milliseconds on the calling thread, for the other ranks to take their share.
  std::function<void(Queue&)> from_ranks = nullptr;
  run::Devices::Pointer gpu = nullptr;  // for tests, in place of the real one
};

/// Calls `fit` for each position below `count`, on threads that end with the call. The calling thread runs their
/// deliveries in order, and the callbacks of `options`. Other ranks take no part without `help`.
///
/// Returns false if `on_progress` stopped it. No fit that ends after that is delivered, so none that was cut short is.
/// An exception of `fit` stops the others and is passed on.
bool run_side_by_side(std::size_t count, const RunOptions& options, const std::function<Delivery(Slot&)>& fit,
                      const Help& help = {});

/// The same, where `fit(slot)` returns an outcome for `take(outcome)`.
template <class Fit, class Take>
bool run_populations(std::size_t count, const RunOptions& options, const Fit& fit, const Take& take,
                     const Help& help = {}) {
  const auto delivered = [&](Slot& slot) -> Delivery {
    auto outcome = std::make_shared<std::invoke_result_t<Fit, Slot&>>(fit(slot));
    return [&take, outcome] { take(std::move(*outcome)); };
  };
  return run_side_by_side(count, options, delivered, help);
}

/// What each rank can expect of `count` populations.
[[nodiscard]] std::size_t share_of(std::size_t count, const RunOptions& options);

}  // namespace manychain::api::batch
