#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "host/engine/backend/files.hpp"
#include "tests/cli/child.hpp"

namespace manychain::test {

using Arguments = std::vector<std::string>;

struct Printed : Ending {
  std::string out;
  std::string err;
};

/// All of a run's JSON that repeats.
inline nlohmann::json without_seconds(const std::string& text) {
  nlohmann::json summary = nlohmann::json::parse(text);
  summary.erase("seconds");
  return summary;
}

/// Whether it comes true within a minute.
template <class Condition>
bool eventually(const Condition& condition) {
  for (int tries = 0; tries < 60'000 && !condition(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return condition();
}

class CliTest : public testing::Test {
 protected:
  [[nodiscard]] std::string path(const std::string& name) const { return folder_.path() / name; }

  [[nodiscard]] std::string file(const std::string& name, const std::string& text) const {
    backend::write_file(path(name), text);
    return path(name);
  }

  /// The command, on a model whose `p` has the posterior beta(4, 8).
  [[nodiscard]] Arguments on_model(const std::string& command, Arguments flags) const {
    flags.insert(flags.begin(),
                 {command, file("my model.bug", "model { p ~ dbeta(1, 1)  y ~ dbin(p, n) }"), "--data",
                  file("y.R", "y <- 3; spare <- 1"), "--data", file("n.R", "n <- 10"), "--monitor", "p,n"});
    return flags;
  }

  [[nodiscard]] Printed call(const Arguments& arguments, const Arguments& program = {built("manychain")}) const {
    const Ending ending = Child(arguments, path("out"), path("err"), program).wait();
    return {ending, written("out"), written("err")};
  }

  [[nodiscard]] std::string written(const std::string& name) const {
    return backend::read_file(path(name)).value_or("(missing)");
  }

  [[nodiscard]] nlohmann::json result_of(Arguments arguments) const {
    arguments.emplace_back("--json");
    const Printed printed = call(arguments);
    EXPECT_EQ(printed.status, 0) << printed.err;
    return nlohmann::json::parse(printed.out);
  }

  void expect_refusal(const Arguments& arguments, const std::string& message) const {
    const Printed printed = call(arguments);
    EXPECT_EQ(printed.status, 2);
    EXPECT_THAT(printed.err, testing::HasSubstr(message));
    EXPECT_EQ(printed.out, "");
  }

 private:
  system::TemporaryFolder folder_;
};

}  // namespace manychain::test
