#include <gmock/gmock.h>

#include <csignal>

#include "host/engine/backend/cache.hpp"
#include "host/engine/backend/cpu_compiler.hpp"
#include "host/engine/backend/files.hpp"
#include "host/engine/backend/nvrtc.hpp"
#include "host/system/process.hpp"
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

constexpr int kFutureGpu = 990;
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

  system::TemporaryFolder root;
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

TEST_F(CompileTest, RemovesTheFoldersOfKilledRuns) {
  for (const char* name : {"manychain-compiling-old", "manychain-compiling-new", "manychain-other"}) {
    backend::write_file(temporary / name / "model.cpp", "");
    if (!std::string_view(name).ends_with("new"))
      fs::last_write_time(temporary / name, fs::file_time_type::clock::now() - std::chrono::hours(2));
  }
  EXPECT_EQ(compiled_lanes(), 2);
  EXPECT_THAT(std::vector<fs::path>(fs::directory_iterator(temporary), {}),
              testing::UnorderedElementsAre(temporary / "manychain-compiling-new", temporary / "manychain-other"));
}

TEST_F(CompileTest, WorksWithoutACache) {
  const ScopedVariable unusable("XDG_CACHE_HOME", "/dev/null");
  EXPECT_EQ(compiled_lanes(), 2);
}

TEST_F(CompileTest, ClangBuildsTheKernelsForEveryTarget) {
  if (!system::find_program("clang++")) GTEST_SKIP() << "clang++ is not installed";
  const auto walk_with = [](const char* name, backend::CpuTarget target) {
    const ScopedVariable compiler("MANYCHAIN_CXX", name);
    run::Ensemble chains = toy::make_chains(backend::open_cpu(target, 1, nullptr));
    chains.advance(10, false);
    return values_of(chains).back()[toy::kWalk];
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

TEST_F(CompileTest, ReportsAFailureAsOurBugAndCachesNothing) {
  expect_bug_report(
      [](const std::string& source) { return backend::load_for_cpu(source, backend::CpuTarget::kScalar, nullptr); });
  EXPECT_THAT(backend::cache_entries(), testing::IsEmpty());
}

TEST_F(CompileTest, CleansUpBeforeItPassesCtrlCOn) {
  static volatile std::sig_atomic_t interrupts = 0;
  const auto before = std::signal(SIGINT, [](int /*signal*/) { interrupts = 1; });
  const ScopedVariable compiler("MANYCHAIN_CXX", write_compiler("kill -INT $PPID; sleep 300"));
  EXPECT_THAT([] { compiled_lanes(); }, ThrowsMessage<MachineError>(HasSubstr("interrupted")));
  EXPECT_TRUE(fs::is_empty(temporary));
  EXPECT_EQ(interrupts, 1);
  std::signal(SIGINT, before);
}

TEST_F(CompileTest, TrustsNoResultWhoseStatusIsLost) {
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  EXPECT_THAT([] { compiled_lanes(); }, ThrowsMessage<MachineError>(HasSubstr("ignores SIGCHLD")));
  std::signal(SIGCHLD, before);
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

// NVRTC checks a template only when it is used, and refuses some C++ that the CPU's compilers take.
TEST_F(NvrtcTest, CompilesCommonDistributionsListFunctionsAndSamplers) {
  const char* source = R"(#include "kernels/chain/program.hpp"
    namespace manychain::kernels {
    template <class... Laws, class... Parameters>
    MC_FN Real use(const Stream<Real>& stream, const Parameters&... parameters) {
      return (log_density_checked<Laws>(draw_checked<Laws>(stream, parameters...), parameters...) + ...);
    }
    extern "C" __global__ void everything(Launch launch) {
      const Chain<Real> chain(launch, threadIdx.x);
      const Stream<Real> stream = chain.stream(0);
      const List<Real> list{chain.values(), chain.indices(2)};
      const Real a = chain.load(0), b = chain.load(1);
      Real x = use<ChiSquare, Exponential, Bernoulli, Poisson>(stream, a) + use<Student>(stream, a, b, b) +
               use<Normal, Logistic, Laplace, Gamma, Weibull, LogNormal, Pareto, Uniform, Beta>(stream, a, b) +
               use<Binomial, NegativeBinomial>(stream, a, b) + use<Categorical>(stream, list) +
               use<Interval>(stream, a, list);
      x += list_sum(list) + list_product(list) + list_min(list) + list_max(list) + list_sd(list) +
           list_dot(list, list) + list_at(list, x) + list_rank(list, x) + list_ranked(list, x);
      const auto density = [&](Real y) { return log_phi(y) * probit(a); };
      x = slice(stream, chain.tuner(0), density, metropolis(stream, chain.tuner(1), density, x));
      x = enumerate(stream, density, 0, chain.shuffle(list.size())(1));
      const auto joint = [&](Point<Real, 2> point) { return point.at[0] * point.at[1]; };
      chain.store(0, block_metropolis(stream, chain.tuner(2), joint, make_point(x, b)).at[0]);
    }
    })";
  const backend::GpuCode code = backend::compile_for_gpu(source, kFutureGpu, false);  // PTX is enough, and quicker
  EXPECT_EQ(code.log, "");
  EXPECT_NE(code.cubin.find(".entry everything"), std::string::npos);
}

// NVRTC answers some `requires` expressions otherwise than the CPU's compilers, and the wrong branch still compiles.
TEST_F(NvrtcTest, FindsTheBoundsAndInversesOfDistributions) {
  const auto ptx_of = [](const std::string& statements) {
    const std::string source = R"(#include "kernels/chain/program.hpp"
      namespace manychain::kernels {
      static_assert(kHasInverse<Normal> && kHasInverse<Uniform> && !kHasInverse<Gamma>);
      extern "C" __global__ void ends(double* out) {)" +
                               statements + "}}";
    return backend::compile_for_gpu(source, kFutureGpu, false).cubin;
  };
  EXPECT_EQ(ptx_of("out[0] = lower_end<Uniform, double>(3.0, 4.0); out[1] = upper_end<Uniform, double>(3.0, 4.0);"
                   "out[2] = lower_end<Pareto, double>(1.0, 5.0); out[3] = upper_end<Binomial, double>(0.5, 6.0);"),
            ptx_of("out[0] = 3; out[1] = 4; out[2] = 5; out[3] = 6;"));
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
  EXPECT_THAT(backend::compile_for_gpu(source, kFutureGpu, false).cubin, HasSubstr(".entry nothing"));
  EXPECT_THAT([] { return backend::gpu_toolchain(35); }, ThrowsMessage<MachineError>(HasSubstr("too old")));
  EXPECT_NE(backend::gpu_toolchain(80), backend::gpu_toolchain(90));
}

TEST_F(NvrtcTest, ReportsAFailureAsOurBug) {
  expect_bug_report([](const std::string& source) { return backend::compile_for_gpu(source, 90, false); });
}

}  // namespace
}  // namespace manychain::test
