// Tests that run once for each lane width.
#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace manychain::test {

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

using Column = std::vector<double>;
using Columns = std::vector<Column>;

struct Context {
  std::uint64_t seed = 1;
  unsigned int iteration = 0;
  std::vector<double> settings = {};
};

/// Runs an operation of probe.cpp on each row, with the row's number as its chain. A distribution's operations are
/// named like "dnorm.draw"; at width 1 they go through the catalogue if it has them. A column with one value is
/// repeated.
[[nodiscard]] Columns run_at(int width, const std::string& name, Columns inputs, const Context& context = {});

/// `first`, then a column for each parameter.
[[nodiscard]] Columns with_parameters(Column first, const std::vector<double>& parameters);

/// Skips a width whose instructions this CPU lacks.
class LaneTest : public testing::TestWithParam<int> {
 protected:
  void SetUp() override;

  [[nodiscard]] static Columns run(const std::string& name, Columns inputs, const Context& context = {}) {
    return run_at(GetParam(), name, std::move(inputs), context);
  }
};

#define AT_EVERY_WIDTH(Suite) \
  INSTANTIATE_TEST_SUITE_P(Lanes, Suite, testing::Values(1, 2, 4, 8), testing::PrintToStringParamName())

/// Zero density is -infinity or NaN.
inline auto is_impossible() { return testing::Not(testing::Gt(-kInf)); }

/// Whether `actual` is within `absolute` + `relative` |expected|. Infinities and NaN must match.
[[nodiscard]] testing::AssertionResult is_close(double actual, double expected, double relative, double absolute = 0);

}  // namespace manychain::test
