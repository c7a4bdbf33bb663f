// The library's Metropolis on one core, against a plain scalar loop with <random>.
#include <random>

#include "bench/programs/harness.hpp"

namespace manychain::bench {
namespace {

class StandardGenerator {
 public:
  explicit StandardGenerator(std::uint64_t seed) : engine_(seed) {}

  double uniform() { return uniform_(engine_); }

  Vector<double, kSize> normals() {
    Vector<double, kSize> values;
    for (double& value : values) value = normal_(engine_);
    return values;
  }

 private:
  std::mt19937_64 engine_;
  std::uniform_real_distribution<double> uniform_;
  std::normal_distribution<double> normal_;
};

std::vector<Moment> by_plain_loop(const Job& job) {
  const Factor factor = ideal_proposal();
  StandardGenerator generator(job.seed);
  std::vector<Chain> chains(job.chains);
  for (Chain& chain : chains) {
    walk(chain, generator, factor, kWarmup, /*records=*/false);
    walk(chain, generator, factor, job.draws, /*records=*/true);
  }
  return moments_of(chains, job.draws);
}

}  // namespace
}  // namespace manychain::bench

int main(int argc, char** argv) {
  using namespace manychain;
  return bench::run_program({argv, argv + argc}, {Backend::kCpu, 256}, bench::by_plain_loop);
}
