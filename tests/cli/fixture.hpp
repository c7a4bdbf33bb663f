#pragma once

#include <gtest/gtest.h>

#include "host/backend/files.hpp"
#include "tests/cli/child.hpp"

namespace manychain::test {

using Arguments = std::vector<std::string>;

struct Printed : Ending {
  std::string out;
  std::string err;
};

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

  [[nodiscard]] Printed call(const Arguments& arguments) const {
    const Ending ending = Child(arguments, path("out"), path("err")).wait();
    return {ending, written("out"), written("err")};
  }

  [[nodiscard]] std::string written(const std::string& name) const {
    return backend::read_file(path(name)).value_or("(missing)");
  }

 private:
  backend::TemporaryFolder folder_;
};

}  // namespace manychain::test
