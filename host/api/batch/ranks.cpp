#include "host/api/batch/ranks.hpp"

#include <fmt/format.h>

#include <deque>

#include "host/api/batch/members.hpp"
#include "host/api/batch/worker_pool.hpp"
#include "host/engine/backend/digest.hpp"

namespace manychain::api::batch {
namespace {

using detail::Ranks;

/// The packed tasks for each rank. An empty message ends the batch.
using Round = std::vector<std::vector<std::string>>;

/// A rank's number of slots, and the fits and messages since its last one.
using Report = std::tuple<std::size_t, std::vector<BatchFit>, std::vector<std::string>>;

void send(Ranks& ranks, std::string bytes) {
  std::size_t size = bytes.size();
  ranks.broadcast(&size, sizeof size);
  if (size > 0) ranks.broadcast(bytes.data(), size);
}

std::string receive(Ranks& ranks) {
  std::size_t size = 0;
  ranks.broadcast(&size, sizeof size);
  std::string bytes(size, '\0');
  if (size > 0) ranks.broadcast(bytes.data(), size);
  return bytes;
}

std::vector<double> as_numbers(const std::string& bytes) {
  std::vector<double> numbers(bytes.size() / sizeof(double) + 1);
  std::memcpy(numbers.data(), bytes.data(), bytes.size());
  return numbers;
}

/// A rank other than 0, while it works on a batch.
class ServingRank {
 public:
  ServingRank(Common common, Ranks& ranks)
      : common_(with_ranks(std::move(common), ranks)),
        workers_(share_of(common_.count, common_.options), common_.options) {
    workers_.start([this](Slot& slot) { return fit_next(slot); });
  }
  ServingRank(const ServingRank&) = delete;
  ServingRank& operator=(const ServingRank&) = delete;
  ~ServingRank() {
    const std::scoped_lock lock(mutex_);
    workers_.stop();
    has_task_.notify_all();
  }

  Report trade(const std::vector<std::string>& tasks) {
    if (const std::exception_ptr failure = workers_.failure()) std::rethrow_exception(failure);
    const std::scoped_lock lock(mutex_);
    for (const std::string& task : tasks) tasks_.push_back(unpacked<Task>(task));
    if (!tasks.empty()) has_task_.notify_all();
    return {workers_.size(), std::exchange(fits_, {}), workers_.take_messages()};
  }

 private:
  static Common with_ranks(Common common, Ranks& ranks) {
    common.options.ranks = &ranks;
    return common;
  }

  bool fit_next(const Slot& slot) {
    std::unique_lock lock(mutex_);
    has_task_.wait(lock, [&] { return workers_.is_stopped() || !tasks_.empty(); });
    if (workers_.is_stopped()) return false;
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    BatchFit fit = fit_task(common_, std::move(task), slot);
    lock.lock();
    if (!workers_.is_stopped()) fits_.push_back(std::move(fit));
    return true;
  }

  Common common_;
  std::mutex mutex_;  // for this group
  std::condition_variable has_task_;
  std::deque<Task> tasks_;
  std::vector<BatchFit> fits_;

  WorkerPool workers_;  // last, so that its threads end first
};

void serve_batch(Ranks& ranks) {
  const std::string common = receive(ranks);
  std::unique_ptr<ServingRank> serving;
  for (std::string round = receive(ranks); !round.empty(); round = receive(ranks)) {
    Ranks::Reply reply;
    try {
      if (!serving) serving = std::make_unique<ServingRank>(unpacked<Common>(common), ranks);
      reply.numbers = as_numbers(packed(serving->trade(unpacked<Round>(round).at(ranks.place().rank))));
    } catch (const std::bad_alloc&) {
      reply.error = "out of memory";
    } catch (const std::exception& error) {
      reply.error = error.what();
    }
    static_cast<void>(ranks.gather(std::move(reply)));
  }
}

}  // namespace

OtherRanks::OtherRanks(Ranks& ranks, const Common& common) : ranks_(ranks), loads_(ranks.place().count) {
  std::string bytes = packed(common);
  run::call_to_batch(ranks);
  send(ranks, std::move(bytes));
}

OtherRanks::~OtherRanks() { send(ranks_, ""); }

void OtherRanks::exchange(const std::function<std::optional<Task>()>& next, const std::function<void(BatchFit)>& take,
                          const backend::Messages& tell) {
  constexpr double kRoundsInStock = 4;
  constexpr double kFading = 0.1;
  Round round(loads_.size());
  // One each in turn, so that a few tasks spread over all ranks.
  for (bool goes_on = true; std::exchange(goes_on, false);) {
    for (std::size_t rank = 1; rank < loads_.size(); ++rank) {
      Load& load = loads_[rank];
      if (load.tasks >= load.slots + static_cast<std::size_t>(kRoundsInStock * load.pace)) continue;
      const std::optional<Task> task = next();
      goes_on = task.has_value();
      if (!task) break;
      round[rank].push_back(packed(*task));
      ++load.tasks;
    }
  }
  send(ranks_, packed(round));
  const std::vector<Ranks::Reply> replies = ranks_.gather({});
  for (std::size_t rank = 1; rank < replies.size(); ++rank) {
    if (!replies[rank].error.empty()) run::fail_on(rank, replies[rank].error);
    auto [slots, fits, messages] = unpacked<Report>(backend::bytes_of<double>(replies[rank].numbers));
    Load& load = loads_[rank];
    load = {slots, load.tasks - fits.size(), load.pace + kFading * (static_cast<double>(fits.size()) - load.pace)};
    for (const std::string& message : messages) tell(message);
    for (BatchFit& fit : fits) take(std::move(fit));
  }
}

}  // namespace manychain::api::batch

void manychain::detail::serve(Ranks& ranks) {
  while (run::serve_chains(ranks)) api::batch::serve_batch(ranks);
}
