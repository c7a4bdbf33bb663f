// The generated HMC: its gradients against finite differences of its log density, and its trajectories.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "tests/backend/devices.hpp"
#include "tests/sampling/dialect_model.hpp"
#include "tests/sampling/hidden_models.hpp"
#include "tests/sampling/matrix_model.hpp"
#include "tests/sampling/spatial_model.hpp"
#include "tests/support/bare_chains.hpp"
#include "tests/support/models.hpp"

namespace manychain::test {
namespace {

/// Trajectories of no length leave each chain's coordinates, slopes and log density in its rows. Between two starts
/// that differ slightly in one node, the density must rise by the mean slope times the step.
void expect_right_gradient(const TextModel& model, bool integrates = false) {
  const api::Problem problem = model.read();
  const api::Compiled compiled = api::compile(problem, {});
  const run::Job job = api::make_job(problem, compiled);
  if (!compiled.plan.hmc || !job.hmc) FAIL() << "the model has no HMC";
  const std::vector<graph::Vertex>& members = compiled.plan.hmc->members;
  const int size = job.hmc->layout.size;

  // A start may lie too near the edge of the support for finite differences.
  const auto device = open_named(device_names().front()).device;
  ChainValues starts(size + 1, sweep_from(job.starts(1, 1), job, compiled.code.program, device, 5)[0]);
  for (int i = 0; i < size; ++i) {
    const int logarithms = compiled.layout.logarithms_of(problem.graph, members[i]);
    double* const rows = &starts[i][compiled.layout.row_of[members[i]]];
    rows[0] *= 1 - 1e-6;
    if (logarithms >= 1) rows[1] = std::log(rows[0]);
    if (logarithms == 2) rows[2] = std::log1p(-rows[0]);
    // A field takes its coordinates from a map's areas, which are stored nodes.
    const graph::Values values = plan::values_at(problem.graph, compiled.plan, compiled.layout, starts[i]);
    for (const catalog::Contrasts& tree : problem.graph.contrasts) {
      for (const graph::Vertex area : tree.areas) starts[i][compiled.layout.row_of[area]] = values.read(area);
    }
  }
  std::vector<double> settings = hmc_settings(job);
  settings[job.hmc->first + kernels::HmcLayout::kLength] = 0;
  const int moving = size - (integrates ? job.hmc->layout.integrable : 0);
  settings[job.hmc->first + kernels::HmcLayout::kResting] = size - moving;
  const ChainValues found = sweep_from(starts, job, compiled.code.program, device, 1, settings);

  const auto at = [&](int chain, int vector, int i) {
    return found[chain][compiled.layout.hmc_row + vector * size + i];
  };
  for (int moved = 0; moved < moving; ++moved) {
    double expected = 0;
    double length = 0;
    for (int i = 0; i < moving; ++i) {
      const double step = at(moved, kernels::kCoordinates, i) - at(size, kernels::kCoordinates, i);
      expected += step * (at(moved, kernels::kCoordinateSlopes, i) + at(size, kernels::kCoordinateSlopes, i)) / 2;
      length += std::abs(step);
    }
    const double rise = at(moved, kernels::kHmcVectors, 0) - at(size, kernels::kHmcVectors, 0);
    ASSERT_GT(length, 0);
    EXPECT_NEAR(rise, expected, 1e-4 * length + 1e-12) << problem.graph.name(members[moved]);
  }
}

using GradientTest = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(Models, GradientTest,
                         testing::Values("normal", "gamma_and_beta", "cuts", "selection", "slice", "bounds", "blocks",
                                         "unobserved", "formulas", "hamiltonian"),
                         [](const auto& test) { return test.param; });

TEST_P(GradientTest, MatchesFiniteDifferences) { expect_right_gradient(test_model(GetParam()).joined()); }

TEST(Gradients, AreRightThroughWholeMatrices) { expect_right_gradient(matrix_model()); }

TEST(Gradients, AreRightThroughSquareMatrices) { expect_right_gradient(square_model()); }

TEST(Gradients, AreRightThroughDefinitions) { expect_right_gradient(dialect_model()); }

TEST(Gradients, AreRightWithHiddenStates) {
  for (const bool integrates : {false, true}) expect_right_gradient(model_with_all_hidden_states(), integrates);
}

TEST(Gradients, AreRightWithSpatialPriors) {
  for (const bool integrates : {false, true}) expect_right_gradient(spatial_model(), integrates);
}

// With no force, a chain moves by its momentum times the time.
TEST(Trajectories, ALongOneGoesStraightOverAFlatStretch) {
  const api::Problem problem = TextModel{"x ~ dnorm(0, 1e-20)  y ~ dlogis(x, 1e-10)", "y <- 0"}.read();
  const api::Compiled compiled = api::compile(problem, {});
  const run::Job job = api::make_job(problem, compiled);
  if (!compiled.plan.hmc || !job.hmc) FAIL() << "the model has no HMC";
  const int row = compiled.layout.row_of[compiled.plan.hmc->members[0]];
  ChainValues starts = job.starts(1, 1);
  starts[0][row] = 0;
  const auto distance = [&](int long_period) {
    std::vector<double> settings = hmc_settings(job);
    settings[job.hmc->first + kernels::HmcLayout::kLongPeriod] = long_period;
    return sweep_from(starts, job, compiled.code.program, open_named(device_names().front()).device, 1,
                      settings)[0][row];
  };
  EXPECT_NEAR(distance(1) / distance(0), kernels::kLongTrajectoryFactor, 1e-6);
}

/// Each call informs three unknowns, with 0 < a < b < 1 and 1 < w < 2.
TextModel model_of_calls(const std::vector<std::string>& calls) {
  TextModel model{"a ~ dunif(0.2, 0.4)  b ~ dunif(0.6, 0.8)  w ~ dunif(1.2, 1.8)  v <- c(b, a, w, 0.5)\n"};
  for (std::size_t i = 0; i < calls.size(); ++i) {
    model.text += fmt::format("y{} ~ dt({}, 1, 2)\n", i, calls[i]);
    model.data += fmt::format("y{} <- -1\n", i);
  }
  return model;
}

TEST(Gradients, AreRightForEveryFunction) {
  const std::map<std::string_view, std::string> special{
      {"acosh", "acosh(w)"},
      {"arccosh", "arccosh(w)"},
      {"choose", "choose(w, a)"},
      {"lchoose", "lchoose(w, a)"},
      {"gamma", "gamma(a) + gamma(-b)"},
      {"ifelse", "ifelse(a < b, a * w, sqrt(-b))"},
      {"inprod", "inprod(v, v * v)"},
      {"dinterval", "dinterval(a, c(b, w))"},
      {"interp.lin", "interp.lin(b, c(a, w), c(w, a * b)) + interp.lin(w, c(a, b), c(w, a))"},
      {"sort", "inprod(sort(v), 1:4)"},
      {"order", "inprod(order(v), v)"},
      {"rank", "inprod(rank(v), v)"},
  };
  std::vector<std::string> calls{"a + b - -w", "a * b / w", "v[1 + (a < b)]", "logdet(w * I + a)"};
  for (const catalog::Function& function : catalog::functions()) {
    if (function.name.starts_with("logdensity.")) break;  // the distributions' own follow
    if (std::isalpha(function.name[0]) == 0 || function.name == bugs::Expression::kNegate) continue;
    const bool takes_list = function.parameters[0] == catalog::Takes::kList;
    const auto found = special.find(function.name);
    calls.push_back(found != special.end() ? found->second
                                           : fmt::format("{}({})", function.name,
                                                         takes_list                        ? "v"
                                                         : function.parameters.size() == 1 ? "a"
                                                                                           : "a, w"));
  }
  TextModel model = model_of_calls(calls);
  model.data += "I <- structure(c(1, 0, 0, 1), .Dim = c(2, 2))";
  expect_right_gradient(model);
}

TEST(Gradients, AreRightForEveryDistribution) {
  const std::map<std::string_view, std::string> special{
      {"dpar", "w, a, b"},        {"dunif", "b, a, w"}, {"dbern", "0, a"},      {"dbin", "2, a, 5"},
      {"dcat", "2, v"},           {"dpois", "2, w"},    {"dnegbin", "2, a, w"}, {"dhyper", "2, 5, 4, 4, w"},
      {"dbetabin", "2, a, w, 7"},
  };
  std::vector<std::string> calls{"qnorm(a, b, w)",        "qgamma(a, b, w)",
                                 "qbeta(b, w, a)",        "qt(b, a, w, w + 1)",
                                 "qpois(a, 9.3 * w) * b", "logdensity.multi(c(1, 0, 2, 1), v, 4)"};
  for (const catalog::Distribution& distribution : catalog::distributions()) {
    if (distribution.observable) continue;
    const auto found = special.find(distribution.name);
    const std::string usual =
        std::array{"a, w", "a, b, w", "a, b, w, w + 1", ""}.at(distribution.parameters.size() - 1);
    for (const char* prefix : {"logdensity.", "p"})
      calls.push_back(
          fmt::format("{}{}({})", prefix, distribution.name.substr(1), found != special.end() ? found->second : usual));
  }
  TextModel model = model_of_calls(calls);
  model.text += "n[1:4] ~ dmulti(v, 4)";
  model.data += "n <- c(1, 0, 2, 1)";
  expect_right_gradient(model);
}

}  // namespace
}  // namespace manychain::test
