#include "host/engine/run/worker.hpp"

#include <cmath>

#include "host/engine/run/partition.hpp"

namespace manychain::run {

Worker::Worker(detail::Ranks::Place place, std::shared_ptr<backend::Device> device)
    : place_(place), device_(std::move(device)) {}

std::vector<double> Worker::obey(const Order& order) {
  const Command& command = order.command;
  if (command.verb == Verb::kOpen) return open(command);
  if (command.verb == Verb::kLoad) load(order);
  if (!chains_) return {};
  switch (command.verb) {
    case Verb::kStart:
      chains_->start(order.reals, command.count);
      return {};
    case Verb::kWrite:
      chains_->write(command.first, command.count, order.reals);
      return {};
    case Verb::kRead:
      return chains_->read(order.indices.first(command.count), order.indices.subspan(command.count));
    case Verb::kCopy:
      chains_->copy(order.indices, command.count);
      return {};
    case Verb::kTune:
      chains_->tune(order.reals, command.samplers);
      return {};
    case Verb::kAdvance:
      chains_->advance(command.clock, command.count, command.with_log_density, command.sweeps_ahead);
      return {};
    case Verb::kMoments:
      return chains_->moments(command.first, command.count, command.clock.draws);
    case Verb::kWeightedMoments:
      return chains_->weighted_moments();
    case Verb::kTallySums:
      return chains_->tally_sums(command.count);
    case Verb::kChainMeans:
      return chain_means(command.first, command.count);
    case Verb::kKept:
      return chains_->kept(command.series, command.first, command.count, command.places);
    case Verb::kWriteKept:
      chains_->write_kept(command.series, command.first, order.reals);
      return {};
    default:
      return {};
  }
}

std::vector<double> Worker::open(const Command& command) {
  chains_.reset();
  kernel_ = nullptr;
  if (!device_ || device_->backend() != command.backend) {
    RunOptions options{.backend = command.backend, .execution = command.execution};
    if (command.count > 0) options.threads = command.count;
    device_ = backend::open_device(options, nullptr, place_.rank_on_machine);
  }
  const auto free = static_cast<double>(device_->free_bytes());
  if (device_->backend() == Backend::kCpu) return {free / place_.count_on_machine};
  std::vector answer{free};
  for (const std::uint32_t word : device_->card().uuid) answer.push_back(word);
  return answer;
}

void Worker::load(const Order& order) {
  chains_.reset();
  shape_ = order.command.shape;
  const std::vector<int> cuts = cuts_of(shape_, place_.rank, place_.count);
  if (cuts.size() == 1) return;
  if (!kernel_) {
    backend::Program program{std::string(order.source), {order.bytecode.begin(), order.bytecode.end()}};
    if (!order.units.empty())
      program.units = [units = std::vector(order.units.begin(), order.units.end())] { return units; };
    program.chains = cuts.back() - cuts.front();
    program.has_teams = shape_.team > 1;
    kernel_ = order.entry != nullptr ? device_->adopt(*order.entry) : device_->load(program);
  }
  chains_ =
      std::make_unique<backend::Chains>(device_, kernel_, order.reals, order.indices, shape_, cuts, order.command.seed);
}

std::vector<double> Worker::chain_means(int quantity, int stride) const {
  const int first = first_chain_of(shape_.chains, place_.rank, place_.count);
  const std::vector<int> own = counting(first, first_chain_of(shape_.chains, place_.rank + 1, place_.count) - first);
  const std::vector<double> means = chains_->read(own, std::array{shape_.rows.first_mean() + quantity});
  std::vector<double> answer;
  double least = kernels::kNaN;
  double greatest = kernels::kNaN;
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (own[i] % stride == 0) answer.push_back(means[i]);
    if (!std::isfinite(means[i])) continue;
    least = std::fmin(least, means[i]);
    greatest = std::fmax(greatest, means[i]);
  }
  answer.insert(answer.end(), {least, greatest});
  return answer;
}

}  // namespace manychain::run
