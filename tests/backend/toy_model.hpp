// A small program, written as the compiler would write it, that touches every buffer of a launch.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "tests/backend/values.hpp"

namespace manychain::test::toy {

enum Row { kWalk, kFirstUniform, kSecondUniform, kLogDensity, kRowCount };

/// The walk is autoregressive around kCentre. The tallies are the first uniform and the walk, each times its setting.
constexpr const char* kSource = R"(#include "kernels/chain/program.hpp"
namespace manychain::kernels {
struct Toy {
  MC_FN static void sweep(Chain<Real>& chain) {
    const Pair<Real> uniforms = chain.stream(7).uniforms(/*attempt=*/3);
    chain.store(1, uniforms.first);
    chain.store(2, uniforms.second);
    chain.store(0, 0.5 * (chain.load(0) + chain.reals(2)[0]) + chain.normal(0));
    const Tuner<Real> tuner = chain.tuner(0);
    tuner.tally(0, tuner.settings[0] * uniforms.first);
    tuner.tally(1, tuner.settings[1] * chain.load(0));
  }
  MC_FN static void derive(Chain<Real>&) {}
  MC_FN static void log_density(Chain<Real>& chain) { chain.store(3, -chain.load(0)); }
};
}
MC_ENTRY_POINT(manychain::kernels::Toy)
)";

constexpr int kUniformSite = 7;
constexpr int kUniformAttempt = 3;
constexpr double kCentre = 100;
constexpr double kConstant = 0.1;  // the third watched quantity, after the walk and the first uniform
constexpr std::array<double, 2> kSettings{2, -3};
constexpr std::uint64_t kSeed = 0x123456789abcdef0;

struct Size {
  int chains = 39;  // fills no tile
  int superchains = 3;
  int kept_places = 4;
};

/// Chains that start at zero.
inline run::Ensemble make_chains(const std::shared_ptr<backend::Device>& device, Size size = {},
                                 std::uint64_t seed = kSeed) {
  const std::vector<double> reals{kConstant, kCentre};
  const std::vector<int> indices{/*constants at*/ 0, /*watched at*/ 3,
                                 /*centre at*/ 1,    kWalk,
                                 kFirstUniform,      ~0};
  const backend::Shape shape{.rows = {.values = kRowCount, .tallies = 2, .watched = 3},
                             .chains = size.chains,
                             .superchains = size.superchains,
                             .kept_places = size.kept_places};
  run::Job job;
  job.reals = reals;
  job.indices = indices;
  job.program.source = kSource;
  run::Ensemble chains({device, {}}, job, shape, seed);
  chains.tune(kSettings);
  return chains;
}

}  // namespace manychain::test::toy
