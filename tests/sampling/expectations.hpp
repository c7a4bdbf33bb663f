// What the tests of the language's corners expect of their models.
#pragma once

#include <gmock/gmock.h>

#include "host/engine/backend/gpu_program.hpp"
#include "host/engine/backend/nvrtc.hpp"
#include "tests/backend/devices.hpp"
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

/// A procedure may save registers for its caller, which it then loads once each. Only HMC's own loop, whose time goes
/// into the procedures that it calls, may keep more on the stack.
inline void expect_to_stay_in_registers(const backend::Program& program) {
  backend::GpuProgram gpu(program, 90, 1, nullptr);
  const GpuReport report = gpu.compile_all();
  SCOPED_TRACE(to_table(report));
  EXPECT_THAT(gpu.link(kernels::kAllSamplers).cubin, testing::StartsWith("\177ELF"));
  for (const auto& [unit, code] : gpu.codes()) EXPECT_THAT(code.log, testing::Not(testing::HasSubstr("warning")));
  EXPECT_THAT(report.kernels.back().stack, testing::AllOf(testing::Gt(0), testing::Le(2048)));
  for (const GpuReport::Procedure& procedure : report.procedures) {
    if (procedure.name == "sweep_hmc") continue;
    EXPECT_EQ(procedure.spill_stores, procedure.spill_loads) << procedure.name;
    EXPECT_LE(procedure.spill_stores, 512) << procedure.name;
  }
}

inline void expect_to_stay_in_registers(const TextModel& model, const RunOptions& options, bool has_teams) {
  if (const auto why_not = backend::why_no_nvrtc()) GTEST_SKIP() << *why_not;
  backend::Program program = api::compile(model.read(), options).code.program;
  program.has_teams = has_teams;
  expect_to_stay_in_registers(program);
}

/// NVRTC's log for a generated source. Every template is instantiated, but in dead code, which takes no time to
/// optimise.
inline std::string check_for_gpu(const std::string& source) {
  constexpr const char* kDeadEntryPoint = R"(#include "kernels/chain/program.hpp"
    #undef MC_ENTRY_POINT
    #define MC_ENTRY_POINT(Model) extern "C" __global__ void never(const manychain::kernels::Launch launch) { \
      if (sizeof launch == 0) manychain::kernels::advance<manychain::kernels::Real, Model>(launch, 0); }
  )";
  return backend::compile_for_gpu(kDeadEntryPoint + source, 90, /*with_report=*/false).log;
}

/// For a model with no kind of update of its own. A slow suite compiles it in full, and checks its registers.
inline void expect_valid_gpu_code(const TextModel& model, const RunOptions& options = {}) {
  if (const auto why_not = backend::why_no_nvrtc()) GTEST_SKIP() << *why_not;
  EXPECT_EQ(check_for_gpu(api::compile(model.read(), options).code.program.source), "");
}

inline void expect_valid_gpu_code(const TestModel& model) { expect_valid_gpu_code(model.joined(), model.options()); }

inline void expect_no_large_stack_frame(const TestModel& model) {
  expect_to_stay_in_registers(model.joined(), model.options(), /*has_teams=*/false);
}

}  // namespace manychain::test
