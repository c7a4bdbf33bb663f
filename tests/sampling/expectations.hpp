// What the tests of the language's corners expect of their models.
#pragma once

#include <gmock/gmock.h>

#include "host/engine/backend/nvrtc.hpp"
#include "tests/backend/devices.hpp"
#include "tests/backend/ptxas.hpp"
#include "tests/support/models.hpp"
#include "tests/support/statistics.hpp"

namespace manychain::test {

/// The model runs with the default options, and again to an ESS at which a bias of 3% of an sd fails.
inline void expect_exact_posterior(const TestModel& model, const std::shared_ptr<backend::Device>& device) {
  const api::Problem problem = model.joined().read();
  const api::Compiled compiled = api::compile(problem, model.options());
  const run::Job job = api::make_job(problem, compiled);
  const std::vector<double> exact = model.exact_means();
  RunOptions precise = model.options();
  precise.ess = 40'000;
  precise.chains = 512;
  for (const RunOptions& options : {model.options(), precise}) {
    const Summary summary = run::drive(job, options, device);
    EXPECT_TRUE(summary.converged) << testing::PrintToString(summary.problems);
    ASSERT_EQ(summary.parameters.size(), exact.size());
    for (std::size_t i = 0; i < exact.size(); ++i) {
      const Parameter& found = summary.parameters[i];
      SCOPED_TRACE(found.name + ", from " + summary.parameters[i % (exact.size() / 2)].name);
      EXPECT_GE(found.ess, options.ess);
      EXPECT_NEAR(found.mean, exact[i], largest_z(2 * exact.size()) * found.mcse);
    }
  }
}

inline void expect_exact_posterior(const TestModel& model, const std::string& device) {
  const OpenedDevice opened = open_named(device);
  if (!opened.device) GTEST_SKIP() << opened.why_not;
  expect_exact_posterior(model, opened.device);
}

inline void expect_no_large_stack_frame(const TestModel& model) {
  if (const auto why_not = backend::why_no_nvrtc()) GTEST_SKIP() << *why_not;
  const std::string source = api::compile(model.joined().read(), model.options()).code.program.source;
  const backend::GpuCode code = backend::compile_for_gpu(source, 90, /*with_report=*/true);
  EXPECT_THAT(code.cubin, testing::StartsWith("\177ELF"));
  EXPECT_THAT(code.log, testing::Not(testing::HasSubstr("warning")));
  const PtxasReport report = parse_ptxas(code.log);
  EXPECT_EQ(report.spill_bytes, 0) << code.log;
  EXPECT_LE(report.stack_frame_bytes, 256) << code.log;
}

}  // namespace manychain::test
