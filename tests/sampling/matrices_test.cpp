// Matrices that are computed whole, against Eigen.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <Eigen/LU>

#include "tests/backend/devices.hpp"
#include "tests/sampling/matrix_model.hpp"
#include "tests/support/bare_chains.hpp"
#include "tests/support/statistics.hpp"

namespace manychain::test::matrices {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

MatrixXd decaying(int size, double range, double nugget) {
  return MatrixXd::NullaryExpr(size, size, [&](Eigen::Index i, Eigen::Index j) {
    return std::exp(-static_cast<double>(std::abs(i - j)) / range) + (i == j ? nugget : 0);
  });
}

std::string as_data(const std::string& name, const MatrixXd& values) {
  return fmt::format("{} <- structure(c({}), .Dim = c({}, {}))\n", name,
                     fmt::join(values.data(), values.data() + values.size(), ", "), values.rows(), values.cols());
}

TEST(Matrices, HaveTheirInversesAndDeterminantsInEveryChain) {
  TextModel model = matrix_model();
  model.text += "d <- logdet(S[, , 1])  f <- logdensity.mnorm.vcov(x, m, S[, , 2])";
  model.monitors = {"l", "e", "d", "f", "x", "m", "Q"};
  const api::Problem problem = model.read();
  const api::Compiled compiled = api::compile(problem, {});
  const run::Job job = api::make_job(problem, compiled);
  for (const auto& rows :
       sweep_from(job.starts(4, 1), job, job.program, open_named(device_names().front()).device, 2)) {
    VectorXd found(problem.monitors.size());
    for (int i = 0; i < found.size(); ++i) found[i] = rows[compiled.layout.row_of[problem.monitors[i].vertex]];
    const MatrixXd first = decaying(6, found[0], found[1]);
    const MatrixXd second = decaying(6, found[0], found[2]);
    const VectorXd distance = found.segment(5, 6) - found.segment(11, 6);
    EXPECT_NEAR(found[3], std::log(first.determinant()), 1e-12);
    EXPECT_NEAR(
        found[4],
        -(distance.dot(second.inverse() * distance) + std::log(second.determinant())) / 2 - 6 * kernels::kHalfLog2Pi,
        1e-10);
    EXPECT_LT((found.tail(36).reshaped(6, 6) - second.inverse()).norm(), 1e-12);
  }
}

TEST(Matrices, TakeMemoryLikeTheirElements) {
  constexpr int kSize = 100;
  const TextModel model{
      "l ~ dunif(1, 3)  for (i in 1:100) { for (j in 1:100) { S[i, j] <- exp(-abs(i - j) / l) } }"
      "y ~ dmnorm(rep(0, 100), inverse(S))",
      "y <- 1:100"};
  EXPECT_LT(model.read().graph.lists.size(), 6 * kSize * kSize);
}

TEST(Matrices, ThatAreNotPositiveDefiniteHaveNoDensity) {
  // Each is positive definite for r above -0.2, and the datum says nothing else.
  for (const char* matrix : {"r * (1 - I) + I", "(r + 0.2) * I"}) {
    const TextModel model{fmt::format("r ~ dunif(-1, 1)  Q <- inverse({})  y ~ dbern(0.5 * (Q[1, 1] < 1e300))", matrix),
                          as_data("I", MatrixXd::Identity(6, 6)) + "y <- 1"};
    const Parameter r = model.run({}, open_named(device_names().front()).device)["r"];
    EXPECT_NEAR(r.mean, 0.4, largest_z(2) * r.mcse) << matrix;
  }
}

// A fixed matrix with a scale, and several observations of one mean.
TEST(Matrices, GiveTheConjugatePosteriorOfAMeanAndAScale) {
  constexpr int kSize = 7;
  constexpr int kRows = 5;
  const MatrixXd precision = decaying(kSize, 2, 0.1);
  const MatrixXd y = MatrixXd::NullaryExpr(
      kRows, kSize, [](Eigen::Index i, Eigen::Index j) { return 1e6 + std::sin(static_cast<double>(3 * i + j * j)); });
  const VectorXd mean = y.colwise().mean();
  const MatrixXd centred = y.rowwise() - mean.transpose();
  const double scale = (2 + (kRows - 1) * kSize / 2.0) / (1 + (centred * precision * centred.transpose()).trace() / 2);
  const VectorXd sds =
      (precision.inverse().diagonal() / (kRows * scale * (1 - 1 / (2 + (kRows - 1) * kSize / 2.0)))).cwiseSqrt();
  for (const char* law : {"dmnorm(m, t * K)", "dmnorm.vcov(m, inverse(K) / t)"}) {
    const TextModel model{
        fmt::format("t ~ dgamma(2, 1)  for (j in 1:7) {{ m[j] ~ dnorm(1e6, 1e-8) }}  for (i in 1:5) {{ y[i, ] ~ {} }}",
                    law),
        as_data("K", precision) + as_data("y", y),
        {"m", "t"}};
    for (const Sampler sampler : {Sampler::kAuto, Sampler::kHamiltonian}) {
      const Summary summary = model.run({.sampler = sampler}, open_named(device_names().front()).device);
      EXPECT_NEAR(summary["t"].mean, scale, largest_z(32) * summary["t"].mcse) << law;
      for (int j = 0; j < kSize; ++j) {
        const Parameter& own = summary.parameters[j];
        EXPECT_NEAR(own.mean, mean[j], largest_z(32) * own.mcse) << law;
        EXPECT_NEAR(own.sd / sds[j], 1, largest_z(32) / std::sqrt(own.ess / 2)) << law;
      }
    }
  }
}

// Past some forms, a relation's data keep the calls that they were folded from, which end with their instance.
TEST(Matrices, ShareMeansAmongComputedObservations) {
  const MatrixXd y = MatrixXd::NullaryExpr(
      8, 6, [](Eigen::Index i, Eigen::Index j) { return std::sin(static_cast<double>(3 * i + j * j)); });
  const TextModel model{
      "l ~ dunif(1, 3)  for (i in 1:6) { for (j in 1:6) { S[i, j] <- exp(-abs(i - j) / l) } }"
      "for (g in 1:4) { for (j in 1:6) { m[g, j] ~ dnorm(0, 1) }"
      "  for (i in 1:2) { f[i, g] <- logdensity.mnorm(y[2 * g + i - 2, ] * 2 + 1, m[g, ], S) } }",
      as_data("y", y)};
  const api::Problem problem = model.read();
  const graph::Graph& graph = problem.graph;
  const start::State state = evaluate(graph, [](graph::Vertex /*node*/) { return 2.0; });
  const MatrixXd precision = decaying(6, 2, 0);
  for (int i = 0; i < 8; ++i) {
    const VectorXd distance = 2 * y.row(i).array() - 1;
    EXPECT_NEAR(state.read(graph.variables[graph.find_variable("f")].defined[i]),
                (std::log(precision.determinant()) - distance.dot(precision * distance)) / 2 - 6 * kernels::kHalfLog2Pi,
                1e-10);
  }
}

TEST(Matrices, LeaveTheScaleOfAFixedOneConjugate) {
  const TextModel model{"t ~ dgamma(2, 1)  y ~ dmnorm(rep(0, 7), t * K)",
                        as_data("K", decaying(7, 2, 0.1)) + "y <- 1:7"};
  EXPECT_THAT(model.explain(), testing::HasSubstr("conjugate gamma"));
}

}  // namespace
}  // namespace manychain::test::matrices
