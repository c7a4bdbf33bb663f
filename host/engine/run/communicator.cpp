#include "host/engine/run/communicator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <map>

#include "host/system/process.hpp"
#include "manychain/errors.hpp"

namespace manychain::run {
namespace {

using detail::Ranks;

struct Envelope {
  Command command;
  std::size_t reals = 0;
  std::size_t indices = 0;
  std::size_t source = 0;
  std::size_t bytecode = 0;
  std::size_t units = 0;
};

struct UnitEnvelope {
  std::size_t name = 0;
  std::size_t source = 0;
  kernels::Word sampler = 0;
  bool stands_in = false;
  int harmless_spills = 0;
};

template <class Range>
void share(Ranks& ranks, Range& range) {
  // Rank 0 only reads it.
  void* bytes = const_cast<void*>(static_cast<const void*>(range.data()));
  if (!range.empty()) ranks.broadcast(bytes, range.size() * sizeof(range[0]));
}

void send(Ranks& ranks, const Order& order) {
  Envelope envelope{order.command,       order.reals.size(),    order.indices.size(),
                    order.source.size(), order.bytecode.size(), order.units.size()};
  ranks.broadcast(&envelope, sizeof(envelope));
  share(ranks, order.reals);
  share(ranks, order.indices);
  share(ranks, order.source);
  share(ranks, order.bytecode);
  for (const backend::Unit& unit : order.units) {
    UnitEnvelope sizes{unit.name.size(), unit.source.size(), unit.sampler, unit.stands_in, unit.harmless_spills};
    ranks.broadcast(&sizes, sizeof(sizes));
    share(ranks, unit.name);
    share(ranks, unit.source);
  }
}

backend::Unit receive_unit(Ranks& ranks) {
  UnitEnvelope sizes;
  ranks.broadcast(&sizes, sizeof(sizes));
  backend::Unit unit{std::string(sizes.name, '\0'), std::string(sizes.source, '\0'), sizes.sampler, sizes.stands_in,
                     sizes.harmless_spills};
  share(ranks, unit.name);
  share(ranks, unit.source);
  return unit;
}

Ranks::Reply reply_to(const Order& order, Worker& worker) {
  try {
    return {worker.obey(order), ""};
  } catch (const std::bad_alloc&) {
    return {{}, "out of memory"};
  } catch (const std::exception& error) {
    return {{}, error.what()};
  }
}

std::string describe_exchange(const Order& order, const std::vector<std::vector<double>>& answers) {
  const std::size_t sent = sizeof(Envelope) + order.reals.size_bytes() + order.indices.size_bytes() +
                           order.source.size() + order.bytecode.size_bytes();
  std::size_t received = 0;
  for (std::size_t rank = 1; rank < answers.size(); ++rank) received += answers[rank].size() * sizeof(double);
  return fmt::format("exchange: {}, {} bytes to each rank, {} back",
                     kVerbNames.at(static_cast<std::size_t>(order.command.verb)), sent, received);
}

}  // namespace

void fail_on(std::size_t rank, std::string_view error) {
  constexpr std::string_view kLabel = "error: ";
  if (error.starts_with(kLabel)) error.remove_prefix(kLabel.size());
  throw MachineError(fmt::format("{}rank {}: {}", kLabel, rank, error));
}

Communicator::Communicator(std::shared_ptr<backend::Device> device, const RunOptions& options)
    : ranks_(options.ranks),
      own_(ranks_ != nullptr ? ranks_->place() : Ranks::Place{}, nullptr),
      opening_{.verb = Verb::kOpen, .count = options.threads.value_or(0), .execution = options.execution} {
  if (system::environment_variable("MANYCHAIN_TRACE_RANKS")) trace_ = options.on_message;
  move_to(std::move(device));
}

void Communicator::move_to(std::shared_ptr<backend::Device> device) {
  opening_.backend = device->backend();
  own_.take(std::move(device));
  const std::vector<std::vector<double>> answers = ask({opening_});
  // An answer is the free bytes, and then the UUID of any GPU.
  const auto gpu_of = [](const std::vector<double>& answer) { return std::vector(answer.begin() + 1, answer.end()); };
  std::map<std::vector<double>, std::size_t> users;
  for (const std::vector<double>& answer : answers) ++users[gpu_of(answer)];
  free_bytes_ = SIZE_MAX;
  for (const std::vector<double>& answer : answers) {
    const std::size_t sharers = answer.size() > 1 ? users[gpu_of(answer)] : 1;
    free_bytes_ = std::min(free_bytes_, static_cast<std::size_t>(answer[0]) / sharers);
  }
}

std::vector<std::vector<double>> Communicator::ask(const Order& order) {
  std::vector<std::vector<double>> answers(size());
  if (size() == 1) {
    answers[0] = own_.obey(order);
    return answers;
  }
  send(*ranks_, order);
  std::vector<Ranks::Reply> replies = ranks_->gather(reply_to(order, own_));
  for (std::size_t rank = 0; rank < replies.size(); ++rank) {
    if (!replies[rank].error.empty()) fail_on(rank, replies[rank].error);
    answers[rank] = std::move(replies[rank].numbers);
  }
  if (trace_) trace_(describe_exchange(order, answers));
  return answers;
}

void call_to_batch(Ranks& ranks) { send(ranks, {{.verb = Verb::kLeave, .count = 1}}); }

bool serve_chains(Ranks& ranks) {
  Worker worker(ranks.place(), nullptr);
  while (true) {
    Envelope envelope;
    ranks.broadcast(&envelope, sizeof(envelope));
    if (envelope.command.verb == Verb::kLeave) return envelope.command.count > 0;
    std::vector<double> reals(envelope.reals);
    std::vector<int> indices(envelope.indices);
    std::string source(envelope.source, '\0');
    interpret::Bytecode bytecode(envelope.bytecode);
    share(ranks, reals);
    share(ranks, indices);
    share(ranks, source);
    share(ranks, bytecode);
    std::vector<backend::Unit> units(envelope.units);
    for (backend::Unit& unit : units) unit = receive_unit(ranks);
    static_cast<void>(ranks.gather(reply_to({envelope.command, reals, indices, source, bytecode, units}, worker)));
  }
}

}  // namespace manychain::run

namespace manychain::detail {

void dismiss(Ranks& ranks) { run::send(ranks, {{.verb = run::Verb::kLeave}}); }

}  // namespace manychain::detail
