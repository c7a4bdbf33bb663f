// The options of a run that mean nothing to a finite chain.
#include <gtest/gtest.h>

#include "manychain/markov.hpp"

namespace manychain::test::finite_options {
namespace {

TEST(MarkovOptionsTest, TheMethodAndTheEvidencePlayNoPart) {
  const MarkovChain chain = MarkovChain::from_rows({{0.5, 0.5}, {0.35, 0.65}});
  const RunOptions plain{.backend = Backend::kCpu, .ess = 400, .warmup = 20, .execution = Execution::kInterpret};
  const double frequency = chain.run(plain).states[0].frequency;
  for (const Method method : {Method::kMcmc, Method::kImportance, Method::kTempering, Method::kSmc}) {
    RunOptions options = plain;
    options.method = method;
    options.evidence = true;
    EXPECT_EQ(chain.run(options).states[0].frequency, frequency) << static_cast<int>(method);
  }
}

}  // namespace
}  // namespace manychain::test::finite_options
