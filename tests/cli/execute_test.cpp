// A run needs no compiler, and leaves none behind.
#include <gmock/gmock.h>

#include "host/system/process.hpp"
#include "tests/backend/environment.hpp"
#include "tests/cli/fixture.hpp"

namespace manychain::test::execute {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class ExecuteTest : public CliTest {
 protected:
  [[nodiscard]] std::string compiler(const std::string& script) const {
    fs::permissions(file("compiler", "#!/bin/sh\n" + script + "\n"), fs::perms::owner_all);
    return path("compiler");
  }

  /// It is long enough to start the compiler at once.
  [[nodiscard]] Arguments endless_run(const std::string& execution) const {
    return on_model("run", {"--backend", "cpu", "--warmup", "10", "--draws", "1e9", "--json", "--execute", execution});
  }

  [[nodiscard]] nlohmann::json answer(const std::string& execution,
                                      const Arguments& program = {built("manychain")}) const {
    const Printed printed = call(on_model("run", {"--backend", "cpu", "--json", "--execute", execution}), program);
    EXPECT_EQ(printed.status, 0) << printed.err;
    return without_seconds(printed.out);
  }

  ScopedVariable cache_{"XDG_CACHE_HOME", path("cache")};
};

TEST_F(ExecuteTest, NeedsNoCompilerCacheOrTemporaryFolder) {
  const nlohmann::json compiled = answer("compile");
  const ScopedVariable nowhere("PATH", path("nowhere"));
  const ScopedVariable unnamed("MANYCHAIN_CXX", std::nullopt);
  const ScopedVariable no_cache("XDG_CACHE_HOME", "/dev/null");
  const ScopedVariable no_folder("TMPDIR", path("nowhere"));
  EXPECT_EQ(answer("auto"), compiled);
  EXPECT_EQ(answer("interpret"), compiled);
  EXPECT_EQ(call({"markov", file("matrix.csv", "0.5,0.5\n0.2,0.8\n"), "--backend", "cpu"}).status, 0);
}

TEST_F(ExecuteTest, AShortRunStartsNoCompiler) {
  const ScopedVariable named("MANYCHAIN_CXX", compiler(R"(: > "$0.called")"));
  // The choice is by the clock, so a busy machine can make one run look long.
  bool has_started_one = true;
  for (int attempt = 0; attempt < 4 && has_started_one; ++attempt) {
    EXPECT_EQ(answer("auto")["converged"], true);
    has_started_one = fs::remove(path("compiler.called"));
  }
  EXPECT_FALSE(has_started_one);
}

// The last writes what cannot be loaded, as nothing can from a folder that is mounted noexec.
TEST_F(ExecuteTest, AFailingCompilerCostsSpeedAlone) {
  for (const char* failure : {"exit 1", "kill -SEGV $$", R"(echo junk > "$5")"}) {
    fs::remove(path("compiler.called"));
    fs::create_directory(path("temporary"));
    const ScopedVariable temporary("TMPDIR", path("temporary"));
    const ScopedVariable named("MANYCHAIN_CXX", compiler(std::string(R"(: > "$0.called"; )") + failure));
    Arguments arguments = endless_run("auto");
    arguments.emplace_back("--progress");
    Child run(arguments, path("out"), path("err"));
    // The compiler can fail within the first launch, after which Ctrl-C only begins to be heeded.
    ASSERT_TRUE(eventually([&] { return written("err").find("progress") != std::string::npos; }));
    ASSERT_TRUE(eventually([&] { return fs::exists(path("compiler.called")) && fs::is_empty(path("temporary")); }));
    run.interrupt();
    run.wait();
    EXPECT_THAT(written("err"), testing::Not(HasSubstr("error"))) << failure;
    EXPECT_NEAR(without_seconds(written("out"))["parameters"][0]["mean"].get<double>(), 1.0 / 3, 0.07) << failure;
  }
}

/// A process that has ended may stay until its parent collects it.
bool is_running(const std::string& process) {
  const std::string status = backend::read_file("/proc/" + process + "/stat").value_or(") Z");
  return status.find(") Z") == std::string::npos;
}

TEST_F(ExecuteTest, NoCompilerOutlivesTheRun) {
  const ScopedVariable temporary("TMPDIR", path(""));
  const ScopedVariable named("MANYCHAIN_CXX",
                             compiler(R"(sleep 300 & printf $! > "$0.new"; mv "$0.new" "$0.child"; wait)"));
  for (const char* execution : {"auto", "compile"}) {
    for (const int signal : {SIGINT, SIGKILL}) {
      fs::remove(path("compiler.child"));
      Child run(endless_run(execution), path("out"), path("err"));
      ASSERT_TRUE(eventually([&] { return fs::exists(path("compiler.child")); }));
      ASSERT_TRUE(is_running(written("compiler.child")));
      run.interrupt(signal);
      run.wait();
      EXPECT_TRUE(eventually([&] { return !is_running(written("compiler.child")); })) << execution << signal;
    }
  }
}

TEST_F(ExecuteTest, CompilesWhereSigchldIsInheritedAsIgnored) {
  EXPECT_EQ(answer("compile", {"env", "--ignore-signal=CHLD", built("manychain")}), answer("interpret"));
}

TEST_F(ExecuteTest, RunsOnAProcessorWithSse2Alone) {
  if (!system::find_program("qemu-x86_64"))
    GTEST_SKIP() << "qemu-x86_64 is missing; scripts/setup --readers installs it";
  const Arguments emulated{"qemu-x86_64", "-cpu", "qemu64,-sse3", built("manychain")};
  if (call({"--version"}, emulated).status != 0) GTEST_SKIP() << "this is no program for x86-64";
  EXPECT_THAT(call({"devices"}, emulated).out, HasSubstr("portable vectors"));
  const std::string model = file("mixed.bug",
                                 "model { s ~ dgamma(3, 2) T(0.1, )  z ~ dbern(0.5)  m ~ dt(z, s, 4)  y ~ dpois(exp(m))"
                                 "  q <- qbeta(0.3, s, 2)  r ~ dbin(q, 30) }");
  for (const char* sampler : {"auto", "hmc"}) {
    const Printed printed =
        call({"run", model, "--set", "y=2", "--monitor", "m,r", "--backend", "cpu", "--execute", "interpret",
              "--sampler", sampler, "--chains", "8", "--warmup", "200", "--draws", "20", "--json"},
             emulated);
    EXPECT_THAT(printed.status, testing::AnyOf(0, 3)) << printed.err;
    EXPECT_GT(without_seconds(printed.out)["parameters"][1]["sd"].get<double>(), 0);
  }
}

TEST_F(ExecuteTest, OmpNumThreadsOnlyCapsTheThreads) {
  const auto devices_with = [&](const std::optional<std::string>& threads) {
    const ScopedVariable cap("OMP_NUM_THREADS", threads);
    return call({"devices"}).out;
  };
  EXPECT_THAT(devices_with("1"), HasSubstr(" 1 thread "));
  EXPECT_EQ(devices_with("4000"), devices_with(std::nullopt));
}

TEST_F(ExecuteTest, ExplainPrintsTheProgram) {
  EXPECT_THAT(call(on_model("explain", {"--ir"})).out,
              testing::AllOf(HasSubstr("routine sweep()"), testing::ContainsRegex(": real = draw_beta\\(")));
}

}  // namespace
}  // namespace manychain::test::execute
