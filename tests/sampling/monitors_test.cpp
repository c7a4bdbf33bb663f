// The monitors are a table, so they change neither the code nor a draw.
#include <gmock/gmock.h>

#include "tests/backend/devices.hpp"
#include "tests/support/text_model.hpp"

namespace manychain::test::monitors {
namespace {

TextModel watching(std::vector<std::string> names) {
  return {
      "s ~ dgamma(2, 1)  for (i in 1:4) { u[i] ~ dnorm(0, s)  mu[i] <- exp(u[i] * x[i])  y[i] ~ dpois(mu[i])"
      "  fresh[i] ~ dpois(mu[i])  gap[i] <- log(mu[i] / sum(mu)) }"
      "other ~ dbeta(s, 2)  total <- sum(fresh)  for (k in 1:3) { part[k] ~ dpois(s) }  whole ~ sum(part)",
      "x <- c(0, 1, 2, -1); y <- c(1, 0, 3, 2); whole <- 5", std::move(names)};
}

TEST(Monitors, ChangeNoCode) {
  const auto source_of = [](const TextModel& model) { return api::compile(model.read(), {}).code.program.source; };
  const std::string usual = source_of(watching({}));
  for (const char* name : {"s", "mu[1]", "mu", "fresh[2]", "gap", "other", "total", "deviance", "y", "part[3]"})
    EXPECT_TRUE(source_of(watching({name})) == usual) << name;
}

TEST(Monitors, ChangeNoDraw) {
  const auto mean_of = [](const TextModel& model) {
    const RunOptions options{.sampler = Sampler::kSlice, .draws = 20, .warmup = 20, .chains = 16};
    return model.run(options, open_named(device_names().front()).device)["fresh[3]"].mean;
  };
  const double alone = mean_of(watching({"fresh[3]"}));
  EXPECT_GT(alone, 0);
  EXPECT_EQ(mean_of(watching({"other", "gap", "deviance", "fresh", "total"})), alone);
}

}  // namespace
}  // namespace manychain::test::monitors
