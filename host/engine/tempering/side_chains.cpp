#include "host/engine/tempering/side_chains.hpp"

#include "host/engine/run/shape.hpp"

namespace manychain::run {
namespace {

constexpr std::uint64_t kSeedStepOfUse = 0xA0761D6478BD642F;

Communicator without_ranks(const RunContext& context) {
  return {context.device, {.threads = context.options.threads, .execution = context.options.execution}};
}

}  // namespace

SideChains::SideChains(const Job& job, const RunContext& context, Use use)
    : context_(context),
      seed_(context.options.seed + kSeedStepOfUse * static_cast<std::uint64_t>(use)),
      chains_(without_ranks(context), job, {job.rows, kExplorers, kExplorers, 2}, seed_) {}

void SideChains::reshape(const Job& job, int count, int groups, std::vector<std::vector<double>> starts) {
  backend::Shape shape = shape_of(job, context_.options, count);
  shape.superchains = groups;
  shape.mark_places = 0;
  check_fit(job, context_.options, chains_.communicator(), shape);
  for (std::vector<double>& start : starts) start.resize(job.rows.values);
  chains_.reshape(job, shape, std::move(starts));
}

std::vector<double> SideChains::advance(std::span<const double> settings, std::int64_t sweeps) {
  if (!is_stopped()) {
    chains_.tune(settings);
    chains_.forget();
    advance_to(sweeps);
  }
  return is_stopped() ? std::vector(settings.size(), kernels::kNaN) : chains_.mean_tallies();
}

}  // namespace manychain::run
