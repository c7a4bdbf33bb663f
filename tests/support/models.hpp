// The test models, with posteriors found by brute force. A case added to cases.cpp is checked for its update, its
// posterior, its GPU code and its agreement across devices.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "tests/support/text_model.hpp"

namespace manychain::test {

/// A coordinate of the oracle's grid. Outside its ends the posterior must be zero or negligible.
struct Axis {
  std::string node;  // that it stands for, if any
  double from = 0;
  double to = 0;
  bool whole = false;
};

using GridPoint = std::span<const double>;

struct Derived {
  std::string node;
  std::function<double(GridPoint)> value;
};

/// A small model. Its variables have names of one letter.
struct Case {
  std::string update;  // a part of what `explain` says of it
  std::string relations;
  std::string data;
  std::vector<Axis> axes;                    // at most three are continuous
  std::function<double(GridPoint)> density;  // up to a constant
  std::vector<Derived> derived = {};

  /// It monitors the nodes of the axes and the derived ones.
  [[nodiscard]] TextModel alone() const;
};

/// Independent cases that share one kernel, since compiling takes longer than sampling.
struct TestModel {
  std::string name;
  std::vector<Case> cases;
  Sampler sampler = Sampler::kAuto;
  Scan scan = Scan::kFixed;

  /// All cases, with their variables renamed apart. It monitors their nodes, and then the squares of those.
  [[nodiscard]] TextModel joined() const;
  /// The posterior mean of each monitor of `joined`.
  [[nodiscard]] std::vector<double> exact_means() const;
  [[nodiscard]] RunOptions options() const;
};

[[nodiscard]] const std::vector<TestModel>& test_models();
[[nodiscard]] std::vector<std::string> test_model_names();
[[nodiscard]] const TestModel& test_model(const std::string& name);

}  // namespace manychain::test
