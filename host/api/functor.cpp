// The front end for C++ functors: a Request becomes a job for the same driver that runs BUGS models.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "host/engine/run/recorder.hpp"
#include "host/engine/run/runner.hpp"
#include "host/engine/run/shape.hpp"
#include "host/text/source.hpp"
#include "kernels/reduce/record_weighted.hpp"
#include "kernels/samplers/block_layout.hpp"
#include "kernels/samplers/metropolis.hpp"
#include "manychain/detail/run.hpp"
#include "manychain/errors.hpp"

namespace manychain::detail {
namespace {

using Job = manychain::run::Job;
using Kind = manychain::run::Tunable::Kind;
using Draws = manychain::run::Draws;

std::vector<std::string> names_of(const Request& request) {
  const std::size_t count = request.dimension + request.expectations;
  for (const std::string& name : request.names) {
    if (std::ranges::count(request.names, name) > 1) text::fail(fmt::format("names() gives `{}` twice", name));
  }
  if (request.names.size() == count) return request.names;
  if (!request.names.empty()) {
    text::fail(fmt::format("names() gives {}, but the target has {} and {}",
                           text::counted(request.names.size(), "name"), text::counted(request.dimension, "coordinate"),
                           text::counted(request.expectations, "expectation")));
  }
  std::vector<std::string> names;
  names.reserve(count);
  for (int i = 0; i < request.dimension; ++i) names.push_back(fmt::format("x[{}]", i));
  for (int i = 0; i < request.expectations; ++i) names.push_back(fmt::format("f[{}]", i));
  return names;
}

void describe_coordinates(const Request& request, Job& job) {
  for (int i = 0; i < request.dimension; ++i) {
    if (std::ranges::count(request.on_line, i) > 0) {
      job.tunables.push_back({Kind::kMetropolis, i, 1, i});
      continue;
    }
    job.faults.push_back(
        {i,
         fmt::format("the conditional of {} drew a value that is not finite or lies beyond its bounds", job.names[i]),
         "check the parameters of its distribution. If it needs other coordinates to be whole or positive, give the "
         "target a `start` at which they are"});
  }
}

Method method_of(Algorithm algorithm) {
  switch (algorithm) {
    case Algorithm::kImportance:
      return Method::kImportance;
    case Algorithm::kRejection:
      return Method::kRejection;
    case Algorithm::kTempering:
      return Method::kTempering;
    case Algorithm::kSmc:
      return Method::kSmc;
    default:
      return Method::kMcmc;
  }
}

/// The function that was called chooses the method, so an option that asks for another would be passed over.
RunOptions with_method(Algorithm algorithm, RunOptions options) {
  const Method own = method_of(algorithm);
  if ((options.method != Method::kMcmc && options.method != own) || options.sampler != Sampler::kAuto)
    text::fail("the options `method` and `sampler` are for BUGS models", {.help = "call that method's function"});
  if (options.evidence && own == Method::kMcmc) {
    text::fail("this method cannot give the evidence",
               {.help = "give the prior and the likelihood apart, and call `tempering` or `smc`"});
  }
  options.method = own;
  return options;
}

/// Its one program serves with any number of rungs.
void describe_rung(int size, Job& job) {
  job.tunables = {{Kind::kBlock, 0, size}};
  job.rows.tallies = kernels::BlockLayout{size}.width();
  for (int i = 0; i < size; ++i) job.tunables.push_back({Kind::kSlice, job.rows.tallies++, 1, i});
  job.path = kernels::Path::kFromPrior;
  job.rung = {job.rows.values, job.rows.tallies, job.rows.values, true};
  job.rows.values += kernels::RungLayout::kRows;
  job.rows.tallies += kernels::RungLayout::kWidth;
  job.cost = 2e3 * size;
  job.on_path = [&job](kernels::Path path) { return path == job.path ? std::optional(job) : std::nullopt; };
}

/// A functor's cost is not known. The guesses here only set how long a run that cannot converge keeps trying.
void describe_algorithm(const Request& request, Job& job) {
  const int size = request.dimension;
  job.cost = 100.0 * size;
  job.must_vary = size;
  switch (request.algorithm) {
    case Algorithm::kMetropolis:
      job.tunables = {{Kind::kBlock, 0, size}};
      job.rows.tallies = kernels::BlockLayout{size}.width();
      job.acceptance_tally = 0;
      job.cost = 2e5;
      break;
    case Algorithm::kHastings:
      job.tunables = {{Kind::kFixed, kAcceptedTally, size}};
      job.rows.tallies = kHastingsTallies;
      job.acceptance_tally = kAcceptedTally;
      job.faults = {{kFaultyTally, "the proposal drew NaN, or a point that its own log density rules out",
                     "check the parameters of its distributions, and that `log_density` takes `to` before `from`"}};
      job.cost = 4e4;
      break;
    case Algorithm::kGibbs:
      describe_coordinates(request, job);
      job.rows.tallies = size;
      job.cost = 4e4;
      break;
    case Algorithm::kHamiltonian:
      job.hmc = {.layout = {size, size <= kMostDenseCoordinates ? size : 0}, .is_only_update = true};
      job.rows.values += kernels::kHmcVectors * size + 1;
      job.rows.tallies = job.hmc->layout.width();
      job.acceptance_tally = kernels::HmcLayout::kAcceptance;
      job.cost = 2e5;
      break;
    case Algorithm::kTempering:
    case Algorithm::kSmc:
      describe_rung(size, job);
      break;
    case Algorithm::kMonteCarlo:
      job.draws = Draws::kIndependent;
      job.must_vary = 0;  // the test for rare events covers that
      break;
    case Algorithm::kImportance:
      job.draws = Draws::kImportance;
      job.must_vary = size + request.expectations;
      break;
    case Algorithm::kRejection:
      job.draws = Draws::kRejection;
      job.must_vary = size + request.expectations;
      job.rows.tallies = kernels::kRejectionTallies;
      break;
  }
}

std::vector<double> find_start(const Request& request, int number, std::uint64_t seed) {
  constexpr int kAttempts = 1000;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    if (std::vector<double> rows = request.start(number, attempt, seed); !rows.empty()) return rows;
  }
  text::fail(fmt::format("none of {} starts lay inside the target's bounds with a finite log density", kAttempts),
             {.help = "give the target `bounds`, or a `start` that draws from where its density is positive"});
}

/// Whether the draws crowd into the last few doubles before a bound, as they do at a strong pole. The mass between the
/// last one and the bound is then large, and the density cannot be asked for it. Draws on the bound itself are those
/// of a discrete coordinate.
bool crowds_at(double bound, const std::vector<double>& draws) {
  constexpr int kFewest = 8;
  const double resolution = std::max(kEpsilon * std::abs(bound), kSmallestStep);
  const auto within = [&](double steps) {
    return std::ranges::count_if(draws,
                                 [&](double x) { return x != bound && std::abs(x - bound) < steps * resolution; });
  };
  // A flat density has a sixteenth of the one in the other.
  return std::isfinite(bound) && within(16) >= kFewest && 4 * within(16) > within(256);
}

std::vector<std::string> crowded_coordinates(const Request& request, const Job& job,
                                             const manychain::run::Ensemble& chains) {
  constexpr int kDraws = 8192;
  std::vector<std::string> names;
  for (int i = 0; i < request.dimension; ++i) {
    const auto [lower, upper] = request.bounds[i];
    const bool needs_density = request.algorithm == Algorithm::kHastings || std::ranges::count(request.on_line, i) > 0;
    if (!needs_density || (std::isinf(lower) && std::isinf(upper))) continue;
    const std::vector<double> draws = manychain::run::sample_of(chains, i, kDraws);
    if (crowds_at(lower, draws) || crowds_at(upper, draws)) names.push_back(job.names[i]);
  }
  return names;
}

}  // namespace

Summary run(const Request& request, const RunOptions& options) {
  const RunOptions own = with_method(request.algorithm, options);
  manychain::run::check_options(own);
  if (!std::isfinite(request.log_bound))
    text::fail(fmt::format("the log bound is {}, but must be finite", request.log_bound));
  Job job;
  job.names = names_of(request);
  job.rows.watched = static_cast<int>(job.names.size()) + 1;
  job.rows.values = job.rows.watched + request.dimension;
  job.log_bound = request.log_bound;
  job.advice =
      "If the target has several modes, give its prior apart and call `tempering`. If the chains only move slowly, "
      "reparametrise it, try another method, or set `warmup` and `draws` for a longer run.";
  describe_algorithm(request, job);
  job.explores = job.draws == Draws::kMarkov;

  std::vector<int> indices(kernels::kFixedTableCount + job.rows.watched);
  indices[kernels::kWatchedTable] = kernels::kFixedTableCount;
  std::iota(indices.begin() + kernels::kFixedTableCount, indices.end(), 0);
  job.indices = indices;
  job.name_of = [&](int coordinate) { return job.names[coordinate]; };
  job.entry = &request.entry;
  job.starts = [&](int count, std::uint64_t seed) {
    std::vector starts(count, std::vector<double>(job.rows.values));
    for (int k = 0; k < count && request.start; ++k) std::ranges::copy(find_start(request, k, seed), starts[k].begin());
    return starts;
  };
  std::vector<std::string> crowded;
  manychain::run::Recorder::Wishes wishes;
  wishes.on_finish = [&](const manychain::run::Ensemble& chains) {
    crowded = crowded_coordinates(request, job, chains);
  };
  manychain::run::Recorder recorder(job, std::move(wishes));
  Summary summary = manychain::run::drive(job, own, backend::open_device(own, &request.entry), &recorder);
  if (crowded.empty()) return summary;
  summary.converged = false;
  summary.problems.push_back(
      fmt::format("Some of the mass of {} lies closer to a bound than a double can tell, and is lost. Sample the "
                  "logarithm of that distance, or a logit, instead.",
                  text::listed(crowded)));
  return summary;
}

std::shared_ptr<const Stored> store(std::span<const double> values, bool also_on_gpu) {
  if (values.size() > std::numeric_limits<int>::max()) text::fail("a manychain::Data holds at most 2^31 - 1 numbers");
  auto stored = std::make_shared<Stored>(Stored{{values.begin(), values.end()}, nullptr});
  std::shared_ptr<backend::Device> gpu;
  try {
    if (also_on_gpu) gpu = backend::open_cuda(nullptr);
  } catch (const MachineError&) {
    return stored;  // a run will use the CPU too, and say why
  }
  if (!gpu) return stored;
  stored->on_gpu = gpu->allocate(values.size_bytes());
  gpu->copy_in(stored->on_gpu.get(), values.data(), values.size_bytes());
  return stored;
}

}  // namespace manychain::detail
