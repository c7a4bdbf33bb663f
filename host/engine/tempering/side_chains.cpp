#include "host/engine/tempering/side_chains.hpp"

#include "host/engine/run/shape.hpp"

namespace manychain::run {
namespace {

Communicator without_ranks(const Host& host) {
  return {host.device, {.threads = host.options.threads, .execution = host.options.execution}};
}

}  // namespace

SideChains::SideChains(const Job& job, const Host& host, int purpose)
    : host_(host),
      seed_(host.options.seed + 0xA0761D6478BD642F * static_cast<std::uint64_t>(purpose)),
      chains_(without_ranks(host), job, {job.rows, kExplorers, kExplorers, 2}, seed_) {}

void SideChains::reshape(const Job& job, int count, int groups, std::vector<std::vector<double>> starts) {
  backend::Shape shape = shape_of(job, host_.options, count);
  shape.superchains = groups;
  shape.mark_places = 0;
  check_fit(job, host_.options, chains_.communicator(), shape);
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
