// Spatial priors against dense integrals, which know nothing of contrasts, sparse factors or kriging.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <Eigen/Dense>
#include <cmath>
#include <numbers>

#include "host/compiler/propriety/propriety.hpp"
#include "manychain/errors.hpp"
#include "tests/sampling/moves.hpp"
#include "tests/support/statistics.hpp"
#include "tests/support/text_model.hpp"

namespace manychain::test::spatial {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using testing::HasSubstr;

constexpr int kAreas = 8;
constexpr double kNoise = 2;  // a precision

std::string r_vector(const std::string& name, const auto& values) {
  return fmt::format("{} <- c({})\n", name, fmt::join(values.begin(), values.end(), ", "));
}

/// `adj`, `w` and `num`, with a suffix.
std::string map_data(const MatrixXd& weights, const std::string& suffix = "") {
  std::vector<int> neighbours;
  std::vector<double> entries;
  std::vector<int> counts(weights.rows());
  for (int i = 0; i < weights.rows(); ++i) {
    for (int j = 0; j < weights.rows(); ++j) {
      if (weights(i, j) == 0) continue;
      neighbours.push_back(j + 1);
      entries.push_back(weights(i, j));
      ++counts[i];
    }
  }
  return r_vector("adj" + suffix, neighbours) + r_vector("w" + suffix, entries) + r_vector("num" + suffix, counts);
}

MatrixXd weights_of(int areas, const std::vector<std::tuple<int, int, double>>& edges) {
  MatrixXd weights = MatrixXd::Zero(areas, areas);
  for (const auto& [i, j, weight] : edges) weights(i - 1, j - 1) = weights(j - 1, i - 1) = weight;
  return weights;
}

MatrixXd laplacian(const MatrixXd& weights) { return MatrixXd(weights.rowwise().sum().asDiagonal()) - weights; }

/// Two components, and the island 5.
MatrixXd archipelago() {
  return weights_of(kAreas, {{1, 2, 1}, {2, 3, 2}, {3, 6, 1}, {6, 1, 0.5}, {1, 3, 1}, {4, 7, 1}, {7, 8, 3}});
}

MatrixXd ring(int areas) {
  std::vector<std::tuple<int, int, double>> edges;
  for (int i = 1; i <= areas; ++i) edges.emplace_back(i, i % areas + 1, 1);
  return weights_of(areas, edges);
}

/// The weights that give the squared second differences.
MatrixXd second_order_walk() {
  MatrixXd differences = MatrixXd::Zero(kAreas - 2, kAreas);
  for (int i = 0; i < kAreas - 2; ++i) differences.row(i).segment<3>(i) << 1, -2, 1;
  MatrixXd weights = -differences.transpose() * differences;
  weights.diagonal().setZero();
  return weights;
}

MatrixXd kronecker(const MatrixXd& outer, const MatrixXd& inner) {
  MatrixXd product(outer.rows() * inner.rows(), outer.cols() * inner.cols());
  for (int i = 0; i < outer.rows(); ++i) {
    for (int j = 0; j < outer.cols(); ++j)
      product.block(i * inner.rows(), j * inner.cols(), inner.rows(), inner.cols()) = outer(i, j) * inner;
  }
  return product;
}

/// The density of a vector x given t, up to a constant: exp(log_factor - x' precision x / 2) where constraints x is 0.
struct Prior {
  MatrixXd precision;
  double log_factor = 0;
  MatrixXd constraints = MatrixXd::Zero(1, kAreas);
  MatrixXd to_areas = MatrixXd::Identity(kAreas, kAreas);  // from x to b
};

Prior proper(const MatrixXd& precision) { return {precision, 0.5 * std::log(precision.determinant())}; }

MatrixXd sum_of_all() { return MatrixXd::Ones(1, kAreas); }

Prior geobugs(double t) {
  MatrixXd constraints = MatrixXd::Ones(2, kAreas);
  constraints.row(1) = VectorXd::Unit(kAreas, 4);
  return {t * laplacian(archipelago()), 2.5 * std::log(t), constraints};
}

const Eigen::ArrayXd kEast = Eigen::ArrayXd::LinSpaced(kAreas, 0, 2);
const Eigen::ArrayXd kNorth = (3 * kEast).sin();

template <class Correlation>
Prior kriged(const Correlation& correlation) {
  const auto cell = [&](auto i, auto j) { return correlation(std::hypot(kEast[i] - kEast[j], kNorth[i] - kNorth[j])); };
  return proper(1.5 * MatrixXd(MatrixXd::NullaryExpr(kAreas, kAreas, cell)).inverse());
}

struct SpatialCase {
  std::string name;
  std::string relations;  // that define b[1:8], given t and a
  std::string data;
  std::function<Prior(double)> prior;
};

std::vector<SpatialCase> spatial_cases() {
  const std::string islands = map_data(archipelago());
  const std::string sites = r_vector("east", kEast) + r_vector("north", kNorth);
  return {
      {"geobugs", "b[1:8] ~ car.normal(adj[], w[], num[], t)", islands, geobugs},
      {"nimble", "b[1:8] ~ dcar_normal(adj, w, num, t)", islands,
       [](double t) {
         return Prior{t * laplacian(archipelago()), 2.5 * std::log(t)};
       }},
      {"nimble_with_zero_mean", "b[1:8] ~ dcar_normal(adj, num = num, tau = t, c = 1, zero_mean = 1)", islands,
       [](double t) {
         return Prior{t * laplacian(archipelago().cwiseSign()), 3.5 * std::log(t), sum_of_all()};
       }},
      {"second_order_walk", "b[1:8] ~ car.normal(adj, w, num, t)", map_data(second_order_walk()),
       [](double t) {
         return Prior{t * laplacian(second_order_walk()), 3.5 * std::log(t), sum_of_all()};
       }},
      {"two_fields", "u[1:8] ~ car.normal(adj, w, num, t)  v[1:8] ~ car.normal(adj2, w2, num2, 1 / t)  b <- u + v",
       islands + map_data(ring(kAreas), "2"),
       [](double t) {
         Prior both{MatrixXd::Zero(16, 16), -std::log(t), MatrixXd::Zero(3, 16),
                    MatrixXd::Identity(kAreas, kAreas).replicate(1, 2)};
         both.precision.topLeftCorner(kAreas, kAreas) = geobugs(t).precision;
         both.precision.bottomRightCorner(kAreas, kAreas) = laplacian(ring(kAreas)) / t;
         both.constraints.topLeftCorner(2, kAreas) = geobugs(t).constraints;
         both.constraints.bottomRightCorner(1, kAreas) = sum_of_all();
         return both;
       }},
      {"two_variables",
       "O[1, 1:2] <- c(t, 0.5)  O[2, 1:2] <- c(0.5, 2)  S[1:2, 1:4] ~ mv.car(adj, w, num, O)  b <- c(S)",
       map_data(ring(4)),
       [](double t) {
         const MatrixXd omega{{t, 0.5}, {0.5, 2}};
         return Prior{kronecker(laplacian(ring(4)), omega), 1.5 * std::log(omega.determinant()),
                      MatrixXd::Identity(2, 2).replicate(1, 4)};
       }},
      {"proper",
       "for (k in 1:14) { C[k] <- w[k] * M[own[k]] }  M <- 1 / (1:8)\n"
       "u[1:8] ~ car.proper(rep(a, 8), C, adj, num, M, t, max.bound(C, adj, num, M) * t / 3.01)  b <- u - a",
       islands + "own <- c(1, 1, 1, 2, 2, 3, 3, 3, 4, 6, 6, 7, 7, 8)",
       [](double t) {
         const MatrixXd inverse_m = VectorXd::LinSpaced(kAreas, 1, kAreas).asDiagonal();
         const Eigen::GeneralizedSelfAdjointEigenSolver<MatrixXd> pencil(archipelago(), inverse_m);
         return proper(t * (inverse_m - t / 3.01 / pencil.eigenvalues().maxCoeff() * archipelago()));
       }},
      {"exponential",
       "u[1:5] ~ spatial.exp(rep(a, 5), east[1:5], north[1:5], 1.5, t, 1.4)\n"
       "u[6:8] ~ spatial.pred(rep(a, 3), east[6:8], north[6:8], u[1:5])  b <- u - a",
       sites, [](double t) { return kriged([&](double d) { return std::exp(-std::pow(t * d, 1.4)); }); }},
      {"disc",
       "b[8] ~ spatial.unipred(0, east[8], north[8], b[1:7])\n"
       "b[1:7] ~ spatial.disc(rep(0, 7), east[1:7], north[1:7], 1.5, t)",
       sites,
       [](double t) {
         return kriged([&](double d) {
           const double angle = 2 * std::acos(std::min(d / t, 1.0));  // of the lens in which two discs overlap
           return (angle - std::sin(angle)) / std::numbers::pi;
         });
       }},
  };
}

const VectorXd kData = VectorXd{{0.9, 1.8, 0.2, -1.1, 2.0, 1.2, -0.3, -0.8}};

/// The means of t, of a and b, and of the squares of those, where t ~ dunif(0.3, 3) and a ~ dnorm(0, 1).
VectorXd exact_means(const SpatialCase& of) {
  constexpr int kPoints = 300;
  VectorXd sums = VectorXd::Zero(2 * kAreas + 3);
  double mass = 0;
  for (int point = 0; point < kPoints; ++point) {
    const double t = 0.3 + 2.7 * (point + 0.5) / kPoints;
    const Prior prior = of.prior(t);
    const MatrixXd basis = prior.constraints.fullPivLu().kernel();
    const auto size = basis.cols();
    MatrixXd shown = MatrixXd::Identity(kAreas + 1, size + 1);
    shown.bottomRightCorner(kAreas, size) = prior.to_areas * basis;
    MatrixXd design = shown.bottomRows(kAreas);
    design.col(0).setOnes();
    MatrixXd precision = MatrixXd::Identity(size + 1, size + 1);
    precision.bottomRightCorner(size, size) = basis.transpose() * prior.precision * basis;
    precision += kNoise * design.transpose() * design;
    const MatrixXd covariance = precision.inverse();
    const VectorXd linear = kNoise * design.transpose() * kData;
    const double weight =
        std::exp(prior.log_factor + 0.5 * linear.dot(covariance * linear)) / std::sqrt(precision.determinant());
    const VectorXd means = shown * covariance * linear;
    VectorXd own(sums.size());
    own << t, means, means.cwiseAbs2() + (shown * covariance * shown.transpose()).diagonal();
    sums += weight * own;
    mass += weight;
  }
  return sums / mass;
}

void expect_means(const TextModel& model, const RunOptions& options, const VectorXd& exact, std::size_t runs = 1) {
  const Summary summary = model.run(options, interpreter());
  // Forced HMC has not converged after even one divergence, which a rare long step can give.
  EXPECT_TRUE(summary.converged || options.sampler == Sampler::kHamiltonian)
      << testing::PrintToString(summary.problems);
  ASSERT_EQ(std::ssize(summary.parameters), exact.size());
  for (int i = 0; i < exact.size(); ++i) {
    const Parameter& found = summary.parameters[i];
    EXPECT_FALSE(found.mcse > found.sd / 10) << found.name << " has an error bar too wide to test anything";
    EXPECT_NEAR(found.mean, exact[i], found.sd == 0 ? 1e-12 : largest_z(runs * exact.size()) * found.mcse)
        << found.name;
  }
}

using SpatialTest = testing::TestWithParam<SpatialCase>;
INSTANTIATE_TEST_SUITE_P(Priors, SpatialTest, testing::ValuesIn(spatial_cases()),
                         [](const auto& test) { return test.param.name; });

// Log-normal data give the same posterior as normal ones, but a field cannot integrate them.
TEST_P(SpatialTest, MatchesTheDenseIntegralByEverySampler) {
  const VectorXd exact = exact_means(GetParam());
  const auto model = [&](const std::string& law, const VectorXd& data) {
    return TextModel{fmt::format("t ~ dunif(0.3, 3)  a ~ dnorm(0, 1)  {}\n"
                                 "for (i in 1:8) {{ y[i] ~ {}(a + b[i], 2) }}  squares <- c(a, b)^2",
                                 GetParam().relations, law),
                     GetParam().data + "\n" + r_vector("y", data),
                     {"t", "a", "b", "squares"}};
  };
  const TextModel normal = model("dnorm", kData);
  const TextModel skewed = model("dlnorm", kData.array().exp());
  EXPECT_THAT(normal.explain(), HasSubstr("integrated out, as a Gaussian field"));
  EXPECT_THAT(skewed.explain(), HasSubstr("sparse Cholesky factor"));
  const std::vector<std::pair<const TextModel*, RunOptions>> runs{{&normal, {.sampler = Sampler::kHamiltonian}},
                                                                  {&skewed, {.sampler = Sampler::kHamiltonian}},
                                                                  {&skewed, {.sampler = Sampler::kSlice}},
                                                                  {&skewed, {.sum_out = false}}};
  for (std::size_t i = 0; i < runs.size(); ++i) {
    SCOPED_TRACE(i);
    expect_means(*runs[i].first, runs[i].second, exact, runs.size());
  }
}

// With no data the precision keeps its prior, and the energy is gamma with a shape of its power.
TEST(IntrinsicPriors, HaveTheirPowerOfThePrecision) {
  const std::string data = map_data(weights_of(4, {{1, 2, 1}, {2, 3, 2}, {1, 3, 1}, {3, 4, 0.5}}));
  for (const auto& [law, power] : {std::pair{"car.l1", 1}, std::pair{"car.normal", 2}}) {
    const TextModel model{
        fmt::format("t ~ dgamma(6, 4)  b[1:4] ~ {0}(adj, w, num, t)  exact <- abs(sum(b)) < 1e-12\n"
                    "energy <- t * inprod(c(1, 2, 1, 0.5), abs(b[c(1, 2, 1, 3)] - b[c(2, 3, 3, 4)])^{1}) / {1}",
                    law, power),
        data,
        {"t", "energy", "exact"}};
    expect_means(model, {}, VectorXd{{1.5, 3.0 / power, 1}}, 2);
  }
}

TEST(Convolutions, ArePoissonInTheSum) {
  expect_means({"g ~ dgamma(2, 1)  y ~ dpois.conv(c(g, 2 * g))", "y <- 4", {"g"}}, {}, VectorXd{{1.5}});
}

double value_of(const TextModel& model, double gamma) {
  const graph::Graph graph = model.read().graph;
  return evaluate(graph, [&](graph::Vertex) { return gamma; })
      .read(graph.variables[graph.find_variable("f")].defined[0]);
}

// The larger map takes its determinant from a series.
TEST(ProperPriors, HaveTheDensityOfTheDenseNormalUpToTheBounds) {
  for (const int areas : {12, 200}) {
    MatrixXd weights = ring(areas);
    for (int i = 0; i + 7 < areas; i += 3) weights(i, i + 7) = weights(i + 7, i) = 1;
    const VectorXd x = Eigen::ArrayXd::LinSpaced(areas, 0, 40).sin();
    const MatrixXd counts = weights.rowwise().sum().asDiagonal();
    const VectorXd eigenvalues = Eigen::GeneralizedSelfAdjointEigenSolver<MatrixXd>(weights, counts).eigenvalues();
    const auto model = [&](const std::string& formula) {
      return TextModel{"g ~ dunif(-2, 2)  C <- CAR_calcC(adj, num)  M <- CAR_calcM(num)  f <- " + formula,
                       map_data(weights) + r_vector("x", x)};
    };
    const double least = 1 / eigenvalues[0];
    EXPECT_NEAR(value_of(model("min.bound(C, adj, num, M)"), 0), least, 1e-12);
    EXPECT_NEAR(value_of(model("inprod(carBounds(C, adj, num, M), c(1, 3))"), 0), least + 3, 1e-12);
    const TextModel density = model("logdensity.car_proper(x, 0 * x, C, adj, num, M, 2, g)");
    for (const double gamma : {least + 1e-6, -0.5, 0.0, 0.7, 0.999, 1 - 1e-7}) {
      const MatrixXd precision = 2 * (counts - gamma * weights);
      const double exact = precision.llt().matrixLLT().diagonal().array().log().sum() - 0.5 * x.dot(precision * x) -
                           0.5 * areas * std::log(2 * std::numbers::pi);
      EXPECT_NEAR(value_of(density, gamma), exact, 1e-6) << areas << " areas at " << gamma;
    }
    for (const double gamma : {least - 1e-6, 1 + 1e-6}) EXPECT_TRUE(std::isnan(value_of(density, gamma)));
  }
}

TEST(IntrinsicPriors, CountTheirComponents) {
  EXPECT_EQ(value_of({"g ~ dexp(1)  f <- CAR_calcNumIslands(adj, num)", map_data(archipelago())}, 0), 3);
}

TEST(IntrinsicPriors, StartFromCentredInitialValuesWithAnyForAnIsland) {
  for (const char* island : {"NA", "0"}) {
    const TextModel model{"b[1:8] ~ car.normal(adj, w, num, 1)  for (i in 1:8) { y[i] ~ dnorm(b[i], 1) }",
                          map_data(archipelago()) + r_vector("y", kData),
                          {},
                          {fmt::format("b <- c(1, 2, 3, 4, {}, 5, 6, 7)", island)}};
    const api::Problem problem = model.read();
    start::State state = evaluate(problem.graph, [&](graph::Vertex node) { return problem.inits[0].at(node); });
    std::vector<double> areas;
    for (const graph::Operand area : problem.graph.variables[problem.graph.find_variable("b")].defined)
      areas.push_back(state.read(area));
    EXPECT_THAT(areas, testing::Pointwise(testing::DoubleNear(1e-12), {-3, -2, -1, 0, 0, 1, 2, 3}));
  }
}

// A star is the worst case for joining neighbours in pairs.
TEST(IntrinsicPriors, TakeWorkThatFollowsTheEdges) {
  const auto cost_of = [](int areas) {
    const TextModel model{
        fmt::format("n <- {}  t ~ dexp(1)  adj <- c(2:n, rep(1, n - 1))  num <- c(n - 1, rep(1, n - 1))"
                    "  b[1:n] ~ car.normal(adj, adj / adj, num, t)  y ~ dpois(exp(b[2]))",
                    areas),
        "y <- 1"};
    const api::Problem problem = model.read();
    return plan::plan_sweep(problem.graph, problem.monitors, {}).cost;
  };
  EXPECT_LT(cost_of(1024), 8 * cost_of(256)) << "the square would give 16";
}

TEST(IntrinsicPriors, NeedDataOnEveryFlatLevel) {
  const auto check = [](const std::string& law, int observed) {
    const api::Problem problem = TextModel{fmt::format("a ~ dflat()  b[1:8] ~ {}(adj, w, num, 1)\n"
                                                       "for (i in 1:{}) {{ y[i] ~ dnorm(a + b[i], 1) }}",
                                                       law, observed),
                                           map_data(archipelago()) + r_vector("y", kData)}
                                     .read();
    propriety::require_finite_mass(problem.graph, plan::plan_sweep(problem.graph, problem.monitors, {}), {});
  };
  const auto is_refused = testing::ThrowsMessage<InputError>(HasSubstr("the level of the map around"));
  EXPECT_NO_THROW(check("car.normal", 4));
  EXPECT_THAT([&] { check("car.normal", 3); }, is_refused);
  EXPECT_THAT([&] { check("dcar_normal", 8); }, is_refused);
}

TEST(IntrinsicPriors, NeedDataOnTheTrendOfAWalkOfSecondOrder) {
  const auto check = [](const std::string& data) {
    const api::Problem problem =
        TextModel{"b[1:6] ~ car.normal(adj, w, num, t)  t ~ dexp(1)\n" + data,
                  "num <- c(2, 3, 4, 4, 3, 2); adj <- c(2, 3, 1, 3, 4, 1, 2, 4, 5, 2, 3, 5, 6, 3, 4, 6, 4, 5)\n"
                  "w <- c(2, -1, 2, 4, -1, -1, 4, 4, -1, -1, 4, 4, -1, -1, 4, 2, -1, 2); y <- c(1, 5, 3, 8, 0, 12)"}
            .read();
    propriety::require_finite_mass(problem.graph, plan::plan_sweep(problem.graph, problem.monitors, {}), {});
  };
  const auto is_refused = testing::ThrowsMessage<InputError>(HasSubstr("the trend of `b[1:6]`"));
  EXPECT_NO_THROW(check("a ~ dflat()  for (i in 1:6) { y[i] ~ dpois(exp(a + b[i])) }"));
  EXPECT_THAT([&] { check("c ~ dflat()  a ~ dflat()  for (i in 1:6) { y[i] ~ dnorm(a + c * i + b[i], 1) }"); },
              is_refused);
  EXPECT_THAT([&] { check("a ~ dflat()  y[1] ~ dnorm(a + b[1], 1)"); }, is_refused);
  EXPECT_THAT([&] { check("y[1] ~ dnorm(t, 1)"); }, is_refused);
}

// The shape is 1 + (6 - 1) / 2, though a weight of 0 cuts the line in two.
TEST(IntrinsicPriors, AsDataCountComponentsWhateverTheWeightsAndHaveNoPrediction) {
  const std::string data =
      "num <- c(1, 2, 2, 2, 2, 1); adj <- c(2, 1, 3, 2, 4, 3, 5, 4, 6, 5); w <- c(1, 1, 1, 1, 0, 0, 1, 1, 1, 1)\n"
      "y <- c(1, 5, -3, 8, 0, -11)";
  const TextModel model{"y[1:6] ~ dcar_normal(adj, w, num, t)  t ~ dgamma(1, 1)", data, {"t"}};
  expect_means(model, {}, VectorXd{{3.5 / (1 + (16 + 64 + 64 + 121) / 2.0)}});
  api::Sources sources{text::make_source("model.bug", model.file()), {text::make_source("data.R", data)}};
  sources.predict = Predict::kPosterior;
  EXPECT_THAT(api::read_problem(sources).extras.prediction_warnings, testing::ElementsAre(HasSubstr("level flat")));
}

// With no data that tell anything, the evidence is the mass of the prior.
TEST(ProperPriors, KeepTheirConstantForTheEvidence) {
  const auto evidence = [](const std::string& law) {
    const TextModel model{"b[1:4] ~ " + law + "  y ~ dbern(0.5 + 0 * b[1])", map_data(ring(4)) + "y <- 1", {"b[1]"}};
    return model.run({.method = Method::kImportance}, interpreter());
  };
  const Summary summary = evidence("dcar_proper(rep(0, 4), adj = adj, num = num, tau = 1, gamma = 0.3)");
  EXPECT_NEAR(summary.log_evidence.value_or(0), std::log(0.5), largest_z(1) * summary.log_evidence_mcse.value_or(0));
  EXPECT_THAT([&] { evidence("car.normal(adj, w, num, 1)"); },
              testing::ThrowsMessage<InputError>(HasSubstr("only MCMC supports")));
}

TEST(Maps, AreRefusedWithTheirFault) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"car.normal(c(2, 1, 3, 1), ones, num, 1)",
       "area 2 has the neighbour 3, but area 3 does not have the neighbour 2"},
      {"car.normal(adj, c(1, 1, 2, 3), num, 1)", "it is 2 from area 2 to area 3, but 3 from area 3 to area 2"},
      {"car.normal(c(2, 1, 4, 2), ones, num, 1)",
       "element 3 makes area 4 a neighbour of area 2, but the areas are 1 to"},
      {"car.normal(c(2, 1, 2, 2), ones, num, 1)", "no area can be its own"},
      {"car.normal(c(2, 1, 1, 2), ones, num, 1)", "area 1 a neighbour of area 2, for the second time"},
      {"car.normal(adj, ones, c(1, 2, 2), 1)",
       "4 neighbours are listed, but the areas' numbers of neighbours add up to 5"},
      {"car.normal(adj, ones, c(1, 4, -1), 1)", "area 3 has -1 neighbours"},
      {"car.normal(adj, ones, c(2, 2), 1)", "the node has 3 areas"},
      {"car.normal(adj, c(1, 1), num, 1)", "there are 2 weights for 4 neighbours"},
      {"car.normal(adj, t * ones, num, 1)", "the weights must follow from the data alone"},
      {"car.normal(adj, c(1, 1, -1, -1), num, 1)", "the density grows without bound"},
      {"car.normal(adj, ones, num, 0)", "`0` must be above 0"},
      {"car.normal(adj, ones, num)", "takes 4 arguments, not 3"},
      {"dcar_normal(adj, ones, num, 1, 1, 2)", "`zero_mean` must be one number from 0 to 1"},
      {"mv.car(adj, ones, num, I)", "needs a row for each of 2 variables"},
      {"car.proper(zeros, ones, adj, num, 1:3, 1, 0)", "C[i, j] / M[i] is not symmetric"},
      {"car.proper(zeros, ones, adj, num, zeros, 1, 0)", "M must be above 0, but is 0 for area 1"},
      {"dcar_proper(zeros, adj = adj, num = num, tau = 1, gamma = 1.5)", "`1.5` must lie between -1 and 1"},
      {"car.proper(adj, CAR_calcC(adj, num), num, zeros, CAR_calcM(num), 1, 2)", "`2` must lie between -1 and 1"},
      {"spatial.exp(zeros, num, zeros, 1, 1, 1)", "sites 1 and 3 have the same coordinates"},
      {"spatial.exp(zeros, 1:3, zeros, 1, 1, 2.5)", "must be above 0 and at most 2"},
      {"spatial.pred(zeros, 1:3, zeros, num)", "`num` must be all of one node of `spatial.exp`"},
  };
  for (const auto& [law, message] : cases) {
    const TextModel model{"t ~ dexp(1)  b[1:3] ~ " + law,
                          "adj <- c(2, 1, 3, 2); num <- c(1, 2, 1); ones <- c(1, 1, 1, 1); zeros <- c(0, 0, 0)\n"
                          "I <- structure(c(1, 0, 0, 1), .Dim = c(2, 2))"};
    EXPECT_THAT([&] { return model.read(); }, testing::ThrowsMessage<InputError>(HasSubstr(message))) << law;
  }
}

}  // namespace
}  // namespace manychain::test::spatial
