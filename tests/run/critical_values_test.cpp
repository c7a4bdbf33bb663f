// The critical values of the diagnostics, where they have closed forms.
#include "host/engine/diagnostics/critical_values.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace manychain::test::critical_values {
namespace {

TEST(CriticalValuesTest, KeepTheirDigitsFarIntoTheTails) {
  constexpr double kTolerance = 1e-9;
  for (const double level : {0.05, 1e-4, 1e-13}) {
    EXPECT_NEAR(run::largest_t(1, level) * std::tan(std::numbers::pi * level / 2), 1, kTolerance) << level;
    EXPECT_NEAR(run::largest_chi_square(2, level) / (-2 * std::log(level)), 1, kTolerance) << level;
    EXPECT_NEAR(run::p_of_chi_square(2, -2 * std::log(level)) / level, 1, kTolerance) << level;
    for (const double freedom : {3.0, 1e5}) {
      const double ratio = freedom / 2 * std::expm1(-2 * std::log(level) / freedom);
      EXPECT_NEAR(run::largest_f(2, freedom, level) / ratio, 1, kTolerance) << level << ' ' << freedom;
      EXPECT_NEAR(run::p_of_f(2, freedom, ratio) / level, 1, kTolerance) << level << ' ' << freedom;
    }
  }
  EXPECT_NEAR(run::ess_confidence_factor(2), -std::log(0.95), kTolerance);
}

}  // namespace
}  // namespace manychain::test::critical_values
