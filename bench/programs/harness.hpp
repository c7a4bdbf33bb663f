// Times one run of the library or of the code written by hand, and prints it as JSON for bench/metropolis.py.
#pragma once

#include <chrono>
#include <cstdio>
#include <ctime>
#include <exception>
#include <string>
#include <vector>

#include "bench/programs/by_hand.hpp"

namespace manychain::bench {

constexpr int kWarmup = 200;

struct Job {
  Backend backend;
  int chains;
  int draws = 0;
  std::uint64_t seed = 0;
};

struct Moment {
  double mean;
  double mcse;
};

inline std::vector<Moment> by_library(const Job& job) {
  RunOptions options;
  options.backend = job.backend;
  options.seed = job.seed;
  options.draws = job.draws;
  options.warmup = kWarmup;
  options.chains = job.chains;
  options.threads = 1;
  const Summary summary = metropolis(Target{}, options);
  std::vector<Moment> moments;
  moments.reserve(summary.parameters.size());
  for (const Parameter& parameter : summary.parameters) moments.push_back({parameter.mean, parameter.mcse});
  return moments;
}

inline std::vector<Moment> moments_of(const std::vector<Chain>& chains, int draws) {
  const auto count = static_cast<double>(chains.size());
  std::vector<Moment> moments;
  for (int i = 0; i < kMoments; ++i) {
    double mean = 0;
    double squares = 0;
    for (const Chain& chain : chains) mean += chain.sums[i] / draws / count;
    for (const Chain& chain : chains) squares += square(chain.sums[i] / draws - mean);
    moments.push_back({mean, std::sqrt(squares / (count - 1) / count)});
  }
  return moments;
}

using Contender = std::vector<Moment> (*)(const Job&);

inline void measure(Contender contender, const Job& job) {
  // The first call into CUDA makes a context, and the first launch loads the kernel.
  if (job.backend == Backend::kCuda) contender({job.backend, job.chains, 16, job.seed});

  const auto start = std::chrono::steady_clock::now();
  const std::clock_t cpu_start = std::clock();
  const std::vector<Moment> moments = contender(job);
  const double cpu_seconds = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;

  const double steps = (static_cast<double>(kWarmup) + job.draws) * job.chains * kStepsPerSweep;
  std::printf(R"({"chains": %d, "steps": %.0f, "seconds": %g, "moments": [)", job.chains, steps,
              job.backend == Backend::kCuda ? wall.count() : cpu_seconds);
  for (int i = 0; i < kMoments; ++i) {
    std::printf(R"(%s{"mean": %.17g, "mcse": %g, "exact": %.17g})", i == 0 ? "" : ", ", moments[i].mean,
                moments[i].mcse, kExact[i]);
  }
  std::puts("]}");
}

inline int run_program(const std::vector<std::string>& arguments, Job job, Contender by_hand) {
  if (arguments.size() != 4 || (arguments[1] != "library" && arguments[1] != "by-hand")) {
    std::fputs("arguments: library|by-hand DRAWS SEED\n", stderr);
    return 2;
  }
  try {
    job.draws = std::stoi(arguments[2]);
    job.seed = std::stoull(arguments[3]);
    measure(arguments[1] == "library" ? by_library : by_hand, job);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace manychain::bench
