// Prints estimates beside exact answers, and gives the program's exit status.
#pragma once

#include <cmath>
#include <cstdio>
#include <manychain/summary.hpp>
#include <string>

class Check {
 public:
  /// A correct estimate is further off than this, in standard errors, a few times in a million.
  static constexpr double kTolerance = 5;

  void near(const std::string& name, double estimate, double error, double exact) {
    std::printf("%-34s %9.5f +- %.5f   exact %9.5f", name.c_str(), estimate, error, exact);
    record(std::abs(estimate - exact) <= kTolerance * error);
  }

  void near(const std::string& name, const manychain::Parameter& estimate, double exact) {
    near(name, estimate.mean, estimate.mcse, exact);
  }

  void that(const std::string& claim, bool holds) {
    std::printf("%-73s", claim.c_str());
    record(holds);
  }

  [[nodiscard]] int status() const { return failed_ ? 1 : 0; }

 private:
  void record(bool passed) {
    std::puts(passed ? "   ok" : "   WRONG");
    failed_ = failed_ || !passed;
  }

  bool failed_ = false;
};
