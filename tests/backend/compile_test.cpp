#include <gmock/gmock.h>

#include <csignal>

#include "host/backend/cpu_compiler.hpp"
#include "host/backend/files.hpp"
#include "host/backend/nvrtc.hpp"
#include "host/backend/process.hpp"
#include "manychain/errors.hpp"
#include "tests/backend/environment.hpp"
#include "tests/backend/ptxas.hpp"
#include "tests/backend/toy_model.hpp"

namespace manychain::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

constexpr const char* kLanesSource = R"(extern "C" [[gnu::visibility("default")]] int lanes() { return MC_LANES; })";

/// Has a cache and a temporary folder of its own, with names that a shell would trip over.
class CompileTest : public testing::Test {
 protected:
  CompileTest() { fs::create_directory(temporary); }

  static int compiled_lanes(backend::CpuTarget target = backend::CpuTarget::kPortable) {
    return backend::load_for_cpu(kLanesSource, target, nullptr).function<int()>("lanes")();
  }

  [[nodiscard]] std::string write_compiler(const std::string& script) const {
    const fs::path file = root.path() / "compiler";
    backend::write_file(file, "#!/bin/sh\n" + script + "\n");
    fs::permissions(file, fs::perms::owner_all);
    return file;
  }

  /// Expects a message that blames manychain, quotes the compiler and names a copy of the source.
  template <class Compile>
  void expect_bug_report(const Compile& compile) const {
    const std::string source = "int broken = undeclared_name;\n";
    std::string message;
    try {
      compile(source);
    } catch (const MachineError& error) {
      message = error.what();
    }
    ASSERT_FALSE(fs::is_empty(temporary));
    const fs::path saved = fs::directory_iterator(temporary)->path() / "model.cpp";
    EXPECT_THAT(message, AllOf(HasSubstr("bug in manychain"), HasSubstr("undeclared_name"), HasSubstr(saved)));
    EXPECT_EQ(backend::read_file(saved), source);
  }

  backend::TemporaryFolder root;
  fs::path temporary = root.path() / "it's $temporary";
  ScopedVariable temporary_variable{"TMPDIR", temporary};
  ScopedVariable cache_variable{"XDG_CACHE_HOME", root.path() / "a cache"};
};

TEST_F(CompileTest, KeepsTargetsApartAndLeavesNoTemporaryFiles) {
  EXPECT_EQ(compiled_lanes(backend::CpuTarget::kPortable), 2);
  EXPECT_EQ(compiled_lanes(backend::CpuTarget::kScalar), 1);
  EXPECT_TRUE(fs::is_empty(temporary));
}

TEST_F(CompileTest, StartsTheCompilerAgainOnlyWhenItHasChanged) {
  const std::string script = R"(printf x >> "$0.calls"; exec c++ "$@")";
  const ScopedVariable compiler("MANYCHAIN_CXX", write_compiler(script));
  EXPECT_EQ(compiled_lanes(), 2);
  EXPECT_EQ(compiled_lanes(), 2);
  EXPECT_EQ(backend::read_file(root.path() / "compiler.calls"), "x");

  const ScopedVariable upgraded("MANYCHAIN_CXX", write_compiler(script + " -O1"));
  EXPECT_EQ(compiled_lanes(), 2);
  EXPECT_EQ(backend::read_file(root.path() / "compiler.calls"), "xx");
}

TEST_F(CompileTest, WorksWithoutACache) {
  const ScopedVariable unusable("XDG_CACHE_HOME", "/dev/null");
  EXPECT_EQ(compiled_lanes(), 2);
}

TEST_F(CompileTest, ClangBuildsTheKernelsForEveryTarget) {
  if (!backend::find_program("clang++")) GTEST_SKIP() << "clang++ is not installed";
  const auto walk_with = [](const char* name, backend::CpuTarget target) {
    const ScopedVariable compiler("MANYCHAIN_CXX", name);
    backend::Chains chains = toy::make_chains(backend::open_cpu(target, 1, nullptr));
    chains.advance(10, false);
    return chains.values().back()[toy::kWalk];
  };
  const double expected = walk_with("c++", backend::CpuTarget::kScalar);
  for (const backend::CpuTarget target : backend::cpu_targets()) {
    EXPECT_NEAR(walk_with("clang++", target), expected, 1e-11) << backend::name_of(target);
  }
}

TEST_F(CompileTest, SaysWhenThereIsNoCompiler) {
  const ScopedVariable unset("MANYCHAIN_CXX", std::nullopt);
  const ScopedVariable path("PATH", temporary);
  EXPECT_THAT([] { compiled_lanes(); }, ThrowsMessage<MachineError>(HasSubstr("install g++")));
  const ScopedVariable wrong("MANYCHAIN_CXX", "g+++");
  EXPECT_THAT([] { compiled_lanes(); }, ThrowsMessage<MachineError>(HasSubstr("MANYCHAIN_CXX is `g+++`")));
}

TEST_F(CompileTest, ReportsAFailureAsOurBug) {
  expect_bug_report(
      [](const std::string& source) { return backend::load_for_cpu(source, backend::CpuTarget::kScalar, nullptr); });
}

TEST_F(CompileTest, SaysWhenTheCompilerWasInterrupted) {
  const auto before = std::signal(SIGINT, SIG_DFL);  // a background job inherits SIGINT as ignored
  const ScopedVariable compiler("MANYCHAIN_CXX", write_compiler("kill -INT $$"));
  EXPECT_THAT([] { compiled_lanes(); }, ThrowsMessage<MachineError>(HasSubstr("interrupted")));
  EXPECT_TRUE(fs::is_empty(temporary));
  std::signal(SIGINT, before);
}

class NvrtcTest : public CompileTest {
 protected:
  void SetUp() override {
    if (const auto why_not = backend::why_no_nvrtc()) GTEST_SKIP() << *why_not;
  }
};

TEST_F(NvrtcTest, CompilesACubinThatStaysInRegisters) {
  const backend::GpuCode code = backend::compile_for_gpu(toy::kSource, 90, /*with_report=*/true);
  EXPECT_THAT(code.cubin, AllOf(StartsWith("\177ELF"), HasSubstr("manychain_advance")));
  EXPECT_THAT(code.log, AllOf(HasSubstr("sm_90"), testing::Not(HasSubstr("warning"))));
  const PtxasReport report = parse_ptxas(code.log);
  EXPECT_EQ(report.spill_bytes, 0);
  EXPECT_EQ(report.stack_frame_bytes, 0);
  EXPECT_GT(report.registers, 0);
}

TEST_F(NvrtcTest, TheReportShowsSpillsAndArraysOnTheStack) {
  const char* source = R"(
    extern "C" __global__ void __launch_bounds__(1024, 2) crowded(volatile double* x, int i) {
      double indexed[500], live[64];
      for (int j = 0; j < 500; ++j) indexed[j] = x[j];
      _Pragma("unroll") for (int j = 0; j < 64; ++j) live[j] = x[j];
      _Pragma("unroll") for (int j = 0; j < 64; ++j) x[j] = live[63 - j];
      x[0] = indexed[i];
    })";
  const PtxasReport report = parse_ptxas(backend::compile_for_gpu(source, 90, /*with_report=*/true).log);
  EXPECT_GE(report.stack_frame_bytes, 4000);
  EXPECT_GT(report.spill_bytes, 0);
  EXPECT_THROW(parse_ptxas(""), std::runtime_error);
}

TEST_F(NvrtcTest, GivesPtxForAFutureGpuAndRefusesAnAncientOne) {
  const std::string source = R"(extern "C" __global__ void nothing() {})";
  EXPECT_THAT(backend::compile_for_gpu(source, 990, false).cubin, HasSubstr(".entry nothing"));
  EXPECT_THAT([] { return backend::gpu_toolchain(35); }, ThrowsMessage<MachineError>(HasSubstr("too old")));
  EXPECT_NE(backend::gpu_toolchain(80), backend::gpu_toolchain(90));
}

TEST_F(NvrtcTest, ReportsAFailureAsOurBug) {
  expect_bug_report([](const std::string& source) { return backend::compile_for_gpu(source, 90, false); });
}

}  // namespace
}  // namespace manychain::test
