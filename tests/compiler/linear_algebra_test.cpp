// The functions of NIMBLE and JAGS's modules, and the densities of matrices, against Eigen and closed forms.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <Eigen/Dense>
#include <cmath>
#include <numbers>
#include <unsupported/Eigen/MatrixFunctions>

#include "host/compiler/bugs/parser.hpp"
#include "host/compiler/graph/build.hpp"
#include "tests/compiler/plain_values.hpp"

namespace manychain::test::linear_algebra {
namespace {

using Eigen::MatrixXd;
using std::exp;
using std::log;
using std::numbers::pi;
using testing::HasSubstr;
using Numbers = std::vector<double>;

Numbers flat(const MatrixXd& matrix) { return {matrix.data(), matrix.data() + matrix.size()}; }

std::string as_data(const std::string& name, const MatrixXd& values) {
  return fmt::format("{} <- structure(c({}), dim = c({}, {}))\n", name, fmt::join(flat(values), ", "), values.rows(),
                     values.cols());
}

/// Its first pivot is 0.
MatrixXd general(int size) {
  return MatrixXd::NullaryExpr(size, size, [](Eigen::Index i, Eigen::Index j) {
    return 2 * std::sin(static_cast<double>(i * i + 3 * j + i * j));
  });
}

MatrixXd definite(int size) { return general(size).transpose() * general(size) + MatrixXd::Identity(size, size); }

/// The values of `x`, where the unknowns have their initial values or else are 1.
Numbers values_of_x(const TextModel& model) {
  const api::Problem problem = model.read();
  return monitored_values(problem,
                          [&](graph::Vertex node) { return problem.inits.empty() ? 1 : problem.inits[0].at(node); });
}

MATCHER(IsClose, "") {
  const auto [found, exact] = arg;
  return found == exact || std::abs(found - exact) <= 1e-10 * (1 + std::abs(exact));
}

/// With `u` as 1, both as data and as an unknown.
void expect_values(const std::vector<std::pair<std::string, Numbers>>& table, const std::string& data = "") {
  for (const auto& [expression, expected] : table) {
    for (const std::string u : {"u <- 1  x <- ", "u ~ dexp(1)  x <- "})
      EXPECT_THAT(values_of_x({u + expression, data, {"x"}}), testing::Pointwise(IsClose(), expected))
          << u << expression;
  }
}

TEST(LinearAlgebra, AgreesWithEigen) {
  for (const int size : {2, 3, 7}) {
    SCOPED_TRACE(size);
    const MatrixXd a = general(size);
    const MatrixXd s = definite(size);
    const MatrixXd b = general(size + 1).topRows(size);
    const MatrixXd upper = s.llt().matrixU();
    const Eigen::VectorXd y = b.col(1);
    const double constant = -size * log(2 * pi) / 2;
    expect_values(
        {
            {"solve(u * A)", flat(a.inverse())},
            {"solve(u * A, B)", flat(a.inverse() * b)},
            {"solve(A, u * B[, 2])", flat(a.inverse() * y)},
            {"det(u * A)", {a.determinant()}},
            {"trace(u * A)", {a.trace()}},
            {"chol(u * S)", flat(upper)},
            {"forwardsolve(u * S, B)", flat(s.triangularView<Eigen::Lower>().solve(b))},
            {"backsolve(u * S, B[, 2])", flat(s.triangularView<Eigen::Upper>().solve(y))},
            {"mexp(u * A)", flat(a.exp())},
            {"expm(-u * S)", flat((-s).exp())},
            {"eigen.vals(u * (A + t(A)))",
             flat(Eigen::SelfAdjointEigenSolver<MatrixXd>(a + a.transpose()).eigenvalues())},
            {"t(M) %*% M  M <- u * A", flat(a.transpose() * a)},
            {"logdensity.mnorm(B[, 2], 0 * B[, 1], t(U) %*% U)  U <- chol(u * S)",
             {constant + (log(s.determinant()) - y.dot(s * y)) / 2}},
            {"logdensity.mnorm.vcov(B[, 2], 0 * B[, 1], t(U) %*% U)  U <- chol(u * S)",
             {constant - (log(s.determinant()) + y.dot(s.inverse() * y)) / 2}},
        },
        as_data("A", a) + as_data("S", s) + as_data("B", b));
  }
}

/// The last relation defines `x` by a call, which is given to a function that only a dialect can name.
std::pair<Numbers, bool> values_and_elimination(std::string_view function, const std::string& relations) {
  bugs::Program program = bugs::parse_model(text::make_source("model.bug", "model { " + relations + " }"));
  program.model_block.back().relation->value.name = function;
  std::vector<std::string> warnings;
  const graph::Builder builder(std::make_shared<bugs::Program>(std::move(program)), {}, warnings);
  const graph::Graph& graph = builder.graph();
  const start::State state = evaluate(graph, [](graph::Vertex /*node*/) { return 1; });
  Numbers values;
  for (const graph::Operand element : graph.variables[graph.find_variable("x")].defined)
    values.push_back(state.read(element));
  return {values, std::ranges::any_of(graph.forms, [](const graph::Form& form) {
            return form.terms.back().function == catalog::find_function(catalog::kInvertSquare);
          })};
}

TEST(LinearAlgebra, EliminatesOnlyWhatIsNotSymmetric) {
  const auto expect = [](std::string_view function, const std::string& matrix, const Numbers& values, bool eliminates) {
    EXPECT_THAT(values_and_elimination(function, "u ~ dexp(1)  W ~ dwish(diag(2), 3)  x <- f(" + matrix + ")"),
                testing::Pair(testing::Pointwise(IsClose(), values), eliminates))
        << function << matrix;
  };
  expect("(general inverse)", "matrix(c(u, 2, 3, 4), 2, 2)", {-2, 1, 1.5, -0.5}, true);
  expect("(general inverse)", "matrix(c(0, u, u, 0), 2, 2)", {0, 1, 1, 0}, true);
  expect("(general inverse)", "matrix(c(1, 2, 2, 3), 2, 2)", {-3, 2, 2, -1}, false);
  expect("(general inverse)", "u * matrix(c(2, 1, 1, 1), 2, 2)", {1, -1, -1, 2}, false);
  expect("(general inverse)", "W", {1, -1, -1, 2}, false);
  expect("(general logdet)", "matrix(c(u, -2, 3, 4), 2, 2)", {log(10)}, true);
  expect("(general logdet)", "3 * W", {log(9)}, false);
  expect("(from cholesky)", "matrix(c(u, 9, 2, 3), 2, 2)", {1, 2, 2, 13}, false);
}

TEST(LinearAlgebra, ShapesArrays) {
  expect_values({
      {"u * diag(2)", {1, 0, 0, 1}},
      {"diag(c(u, 3))", {1, 0, 0, 3}},
      {"diag(matrix(u * (1:6), 2, 3))", {1, 4}},
      {"matrix(u, 2, 2)", {1, 1, 1, 1}},
      {"asCol(c(u, 2)) %*% asRow(c(3, 4, 5))", {3, 6, 4, 8, 5, 10}},
      {"asRow(c(u, 2)) %*% asCol(c(3, 4))", {11}},
      {"u * c(seq(0, 0.3, 0.1), seq(3, 1), seq(1, 6, 2), seq(2, 2, 0))", {0, 0.1, 0.2, 0.3, 3, 2, 1, 1, 3, 5, 2}},
      {"cumsum(c(2, u, 4))", {2, 3, 7}},
      {"c(any(c(0, u)), any(u - 1), all(c(u, -2)), all(c(u, 0, 1, 1, 1)))", {1, 0, 1, 0}},
      {"c(pmin(c(0, 3), u), pmax(c(0, 3), u))", {0, 1, 1, 3}},
      {"var(c(u, 2, 6))", {7}},
      {"det(matrix(c(u, 2, 2, 4), 2, 2))", {0}},
  });
}

TEST(ScalarFunctions, AgreeWithTheStandardLibrary) {
  expect_values({
      {"1e20 * c(log1p(1e-20 * u), expm1(1e-20 * u))", {1, 1}},
      {"floor(c(log10(1000 * u), log2(8 * u), -1.5 * u))", {3, 3, -2}},
      {"c(log10(2 * u), log2(3 * u), ceiling(-1.5 * u), cube(-2 * u))", {std::log10(2), std::log2(3), -1, -8}},
      {"sign(c(-2, 0, 3) * u)", {-1, 0, 1}},
      {"gamma(c(-2.5, -1.5, 0.3, 30) * u)", {std::tgamma(-2.5), std::tgamma(-1.5), std::tgamma(0.3), std::tgamma(30)}},
      {"c(factorial(12 * u) == 479001600, choose(40 * u, 20) == 137846528820)", {1, 1}},
      {"choose(c(5, 5, 5, 2.5) * u, c(-1, 0, 6, 2))", {0, 1, 0, 1.875}},
      {"c(lchoose(1e15 * u, 2), lbeta(2 * u, 3))", {log(5e29), -log(12)}},
      {"gammap(2 * u, c(0, 3))", {0, 1 - 4 * exp(-3)}},
      {"atan2(c(0, 1, 2, -1, -2, 0, 0) * u, c(1, -2, -1, -2, 0, -1, 0))",
       {0, std::atan2(1, -2), std::atan2(2, -1), std::atan2(-1, -2), -pi / 2, pi, 0}},
  });
  const auto apply = [](const char* name, double a, double b) {
    return catalog::find_function(name)->formula.numeric(std::array<catalog::Numeric::Argument, 2>{{{a}, {b}}});
  };
  EXPECT_THAT((Numbers{apply("%%", -7, 3), apply("%%", 7, -3), apply("%/%", -7, 3), apply("%/%", 6, 3)}),
              testing::ElementsAre(2, -2, -3, 2));
  EXPECT_GE(apply("%%", 1, 0.1), 0);
}

TEST(MatrixExponential, KeepsTheDigitsOfStiffChainsAndRareMoves) {
  for (const double fast : {1e6, 1e14, 1e200}) {
    // The first two states mix at once, so they are left at half the second one's rate.
    const MatrixXd q{{-fast, fast, 0}, {fast, -fast - 1, 1}, {0, 0, 0}};
    const double slow = 2 * fast / (2 * fast + 1 + std::hypot(2 * fast, 1));
    const double staying = -slow * 3 - std::log1p(-slow * slow / fast);
    expect_values({{"log1p(-exp(logdensity.mstate(3, 1, 3 * u, Q)))", {staying}}}, as_data("Q", q));
  }
  MatrixXd births = MatrixXd::Zero(30, 30);
  for (int i = 0; i < 29; ++i) births.block(i, i, 1, 2) << -1, 1;
  for (const double time : {1e-6, 0.1, 500.0}) {
    expect_values(
        {{fmt::format("logdensity.mstate(29, 1, {} * u, Q)", time), {28 * log(time) - time - std::lgamma(29)}}},
        as_data("Q", births));
  }
}

TEST(MatrixExponential, IsSharedByObservationsOfOneTime) {
  const auto nodes = [](int count) {
    return TextModel{
        fmt::format("r ~ dexp(1)  Q <- r * R  for (i in 1:{}) {{ y[i] ~ dmstate(1, 1 + (i > 5), Q) }}", count),
        as_data("R", MatrixXd{{-1, 1}, {2, -2}})}
        .read()
        .graph.size();
  };
  EXPECT_EQ(nodes(110) - nodes(10), 100);
}

double log_multivariate_gamma(int size, double a) {
  double sum = size * (size - 1) * log(pi) / 4;
  for (int i = 0; i < size; ++i) sum += std::lgamma(a - i / 2.0);
  return sum;
}

TEST(RandomMatrices, HaveTheirTextbookDensities) {
  for (const int size : {1, 2, 6}) {
    SCOPED_TRACE(size);
    const MatrixXd x = definite(size);
    const MatrixXd s = x * x / 9 + MatrixXd::Identity(size, size);
    const double k = size + 1.5;
    const double inverse = k / 2 * log(s.determinant()) - (k + size + 1) / 2 * log(x.determinant()) -
                           (s * x.inverse()).trace() / 2 - k * size / 2 * log(2) - log_multivariate_gamma(size, k / 2);
    // Scale i is i, and there are 3 degrees of freedom.
    const double n = size + 2;
    double scaled = log(x.determinant()) / 2 + n * size / 2 * log(3) - log_multivariate_gamma(size, n / 2);
    for (int i = 1; i <= size; ++i) {
      scaled +=
          std::lgamma((n + 1) / 2) - std::lgamma(0.5) - log(i) - (n + 1) / 2 * log(3 * x(i - 1, i - 1) + 1.0 / (i * i));
    }
    // That of the correlation matrix, with the Jacobian of its factor.
    const Eigen::VectorXd shrink = x.diagonal().cwiseSqrt().cwiseInverse();
    const MatrixXd correlation = shrink.asDiagonal() * x * shrink.asDiagonal();
    const MatrixXd upper = correlation.llt().matrixU();
    const double a = 2.5 + (size - 1) / 2.0;
    double lkj = 1.5 * log(correlation.determinant()) + size * std::lgamma(a) - log_multivariate_gamma(size, a);
    for (int i = 0; i < size; ++i) lkj += (size - 1 - i) * log(upper(i, i));
    expect_values({{fmt::format("logdensity.invwish(u * X, u * S, {})", k), {inverse}},
                   {fmt::format("logdensity.scaled.wishart(u * X, u * (1:{}), 3 * u)", size), {scaled}},
                   {fmt::format("logdensity.lkj_corr_cholesky(U, 2.5 * u, {})", size), {lkj}}},
                  as_data("X", x) + as_data("S", s) + as_data("U", upper));
  }
}

TEST(RandomMatrices, TakeTheirInitialValues) {
  for (const int size : {3, 6}) {
    const MatrixXd x = definite(size);
    const MatrixXd upper = MatrixXd(x.llt().matrixU()).colwise().normalized();
    for (const auto& [law, value] : {std::pair{"dinvwish(diag({}), 9)", x}, std::pair{"dscaled.wishart(1:{}, 2)", x},
                                     std::pair{"dlkj_corr_cholesky(2, {})", upper}}) {
      EXPECT_THAT(values_of_x({"x ~ " + fmt::format(fmt::runtime(law), size), "", {"x"}, {as_data("x", value)}}),
                  testing::Pointwise(IsClose(), flat(value)))
          << law;
    }
  }
}

TEST(LinearAlgebra, RefusesWhatHasNoValue) {
  const std::vector<std::pair<std::string, std::string>> table{
      {"x <- solve(matrix(1:9, 3, 3))", "singular"},
      {"x <- solve(diag(2), 1:3)", "must have the matrix's 2 rows"},
      {"x <- backsolve(Q, 1:2)", "0 on its diagonal"},
      {"x <- det(matrix(1, 2, 3))", "a square matrix is needed"},
      {"x <- mexp(diag(201))", "past the limit of 200"},
      {"x <- eigen.vals(Q)", "symmetric"},
      {"x <- matrix(1:4, 2, 3)", "do not fill"},
      {"x <- diag(1e6)", "exceeds the limit"},
      {"x <- seq(1, 3, -1)", "do not lead"},
      {"x <- seq(1, 1e300, 1e-300)", "exceeds the limit"},
      {"x ~ dmstate(3, 1, Q)", "a state from 1 to 2"},
      {"x ~ dmstate(1, -1, Q)", "from 0 up"},
      {"x ~ dmstate(1, 1, -Q)", "no intensity"},
      {"x ~ dmstate(1, 1, abs(Q))", "minus the sum of the rest of row 1"},
      {"y ~ dmstate(2, 1, Q)", "cannot be reached from state 2"},
      {"x[1:2] ~ dmstate(1, 1, Q)", "one state"},
      {"x ~ dscaled.wishart(c(1, 0), 2)", "must be positive"},
      {"x[1:2, 1:2] ~ dlkj_corr_cholesky(1, 3)", "2 rows"},
      {"x ~ dlkj_corr_cholesky(1, 1e7)", "exceeds the limit"},
      {"Q ~ dlkj_corr_cholesky(1, 2)", "upper triangular"},
  };
  for (const auto& [relation, message] : table) {
    const TextModel model{"m ~ dexp(1)\n" + relation, as_data("Q", MatrixXd{{-1, 1}, {0, 0}}) + "y <- 1"};
    EXPECT_THAT(refusal([&] { return model.read(); }),
                testing::AllOf(testing::StartsWith("model.bug:2:"), HasSubstr(message)))
        << relation;
  }
}

}  // namespace
}  // namespace manychain::test::linear_algebra
