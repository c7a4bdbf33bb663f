// The arithmetic of code that runs in chains: derivatives, integers and Data.
#include "manychain/manychain.hpp"
#include "tests/library/checks.hpp"

namespace manychain::test {
namespace {

using Dual = detail::Number<double, 3>;
using Formula = Dual (*)(const Dual& x, const Dual& y, const Dual& z);

Dual variable(double value, int number) {
  return Dual::of(value, [&](int i) { return i == number ? 1.0 : 0.0; });
}

void expect_slopes(const char* text, Formula formula) {
  constexpr double kStep = 1e-5;
  const auto at = [&](int moved, double by) {
    Vector<Dual, 3> x{variable(0.3, 0), variable(1.7, 1), variable(2.6, 2)};
    x[moved] += by;
    return formula(x[0], x[1], x[2]);
  };
  for (int i = 0; i < 3; ++i)
    EXPECT_NEAR(at(i, 0).by(i), (at(i, kStep).value - at(i, -kStep).value) / (2 * kStep), 1e-6) << text << " by " << i;
}

#define EXPECT_SLOPES(...)                                                                                  \
  expect_slopes(#__VA_ARGS__,                                                                               \
                [](const Dual& x, [[maybe_unused]] const Dual& y, [[maybe_unused]] const Dual& z) -> Dual { \
                  return __VA_ARGS__;                                                                       \
                })

TEST(Derivatives, OfArithmetic) {
  EXPECT_SLOPES(x * y / z - x + -y);
  EXPECT_SLOPES((2 - x) * (y - 2) + (1 + z) / 4 + 3 / (x + 1) + 2 * y * 3);
  EXPECT_SLOPES((((Dual(x) += y) *= z) -= x) /= y);
  EXPECT_SLOPES((((Dual(x) += 1) *= 3) -= 2) /= 5);
  EXPECT_SLOPES(select(x < y && !(z < y), x * z, y) + select(x > y || z <= 0, x, y * z) + z * select(x >= 0, 2, 3));
  EXPECT_SLOPES(min(x, y) * max(y, z) + min(z, 1) + max(0, x));
}

TEST(Derivatives, OfFunctions) {
  EXPECT_SLOPES(exp(x) + expm1(y) + log(z));
  EXPECT_SLOPES(log1p(x) + sqrt(y) + square(z));
  EXPECT_SLOPES(abs(x) + abs(-y) + floor(z));
  EXPECT_SLOPES(sin(x) + cos(y) + tan(z));
  EXPECT_SLOPES(atan(x) + tanh(y) + log_gamma(z));
  EXPECT_SLOPES(erfc(x) + ilogit(y) + softplus(z));
  EXPECT_SLOPES(pow(x, 2.5) + pow(-y, 3) + pow(2, z) + pow(y, z));
  EXPECT_SLOPES(pow(-x, Dual(2)) + pow(Dual(0), y) + sqrt(z - z) + pow(x - x, 0));
}

TEST(Derivatives, OfLogDensities) {
  EXPECT_SLOPES(dnorm(y, z).log_density(x));
  EXPECT_SLOPES(dlogis(y, z).log_density(x));
  EXPECT_SLOPES(ddexp(y, z).log_density(x));
  EXPECT_SLOPES(dt(x, y, z).log_density(x * y));
  EXPECT_SLOPES(dgamma(y, z).log_density(x));
  EXPECT_SLOPES(dchisqr(y).log_density(x));
  EXPECT_SLOPES(dexp(y).log_density(x));
  EXPECT_SLOPES(dweib(y, z).log_density(x));
  EXPECT_SLOPES(dlnorm(y, z).log_density(x));
  EXPECT_SLOPES(dpar(y, x).log_density(z));
  EXPECT_SLOPES(dunif(x, z).log_density(y));
  EXPECT_SLOPES(dbeta(y, z).log_density(x));
  EXPECT_SLOPES(dbern(x).log_density(0) + 2 * dbern(x).log_density(1));
  EXPECT_SLOPES(dbin(x, 5).log_density(2) + dbin(x, 5).log_density(0) + dbin(x, 5).log_density(5));
  EXPECT_SLOPES(dpois(x).log_density(3) + dpois(y).log_density(0));
  EXPECT_SLOPES(dnegbin(x, y).log_density(3) + dnegbin(x, z).log_density(0));
}

TEST(Real, TakesIntegersAsDoubles) {
  EXPECT_EQ((Dual(1) / 2).value, 0.5);
  EXPECT_EQ((1 / Dual(2)).value, 0.5);
  EXPECT_EQ((select(Dual(1) > 0, 1, 0) / 2).value, 0.5);
  EXPECT_EQ(pow(Dual(-2), Dual(3)).value, -8);
  EXPECT_DOUBLE_EQ(dunif(0, 4).log_density(1), -std::log(4));
}

TEST(Data, GivesNaNAtAPositionThatItLacks) {
  Data data{0};
  data = Data{4, 5};
  EXPECT_EQ(data[Dual(1)].value, 5);
  for (const double position : {-1.0, 0.5, 2.0, kernels::kNaN}) EXPECT_TRUE(std::isnan(data[Dual(position)].value));
  for (const int position : {-1, 2}) EXPECT_TRUE(std::isnan(data[position]));
}

}  // namespace
}  // namespace manychain::test
