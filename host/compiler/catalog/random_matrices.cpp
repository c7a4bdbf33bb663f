#include "host/compiler/catalog/random_matrices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/math/squares.hpp"

namespace manychain::catalog {
namespace {

using Numbers = std::vector<double>;

/// The unknowns of `wishart` for a matrix, or none if it is not symmetric and positive definite.
Numbers wishart_unknowns(Numbers matrix) {
  const std::size_t size = rows_of_square(matrix.size());
  const auto at = [&](std::size_t i, std::size_t j) -> double& { return matrix[i + j * size]; };
  Numbers unknowns;
  for (std::size_t i = size; i-- > 0;) {
    if (!(at(i, i) > 0)) return {};
    Numbers row{at(i, i)};
    for (std::size_t j = i; j-- > 0;) {
      if (std::isnan(kernels::symmetrised(at(i, j), at(j, i), at(i, i) * at(j, j)))) return {};
      row.push_back(at(i, j) / at(i, i));
      for (std::size_t m = 0; m < i; ++m) at(m, j) -= at(m, i) * row.back();
    }
    unknowns.insert(unknowns.begin(), row.begin(), row.end());
  }
  return unknowns;
}

Numbers inverse_wishart_unknowns(Numbers matrix) {
  const std::size_t elements = matrix.size();
  matrix.resize(kernels::kSquaresOfCells * elements);
  Numbers inverse(matrix.size());
  find_function(kInvertSquare)->triangle.numeric({matrix}, inverse.data());
  inverse.resize(elements);
  return wishart_unknowns(std::move(inverse));
}

/// Those of `wishart`, column by column from the last.
Numbers scaled_wishart_unknowns(const Numbers& matrix) {
  const Numbers by_rows = wishart_unknowns(matrix);
  const int size = kernels::triangle_rows(static_cast<int>(by_rows.size()));
  Numbers unknowns;
  for (int j = size; j-- > 0;) {
    for (int i = j; i < size; ++i) unknowns.push_back(by_rows[kernels::row_start(i) + i - j]);
  }
  return unknowns;
}

/// The nodes that are the factors T' D T of a matrix or of its inverse, or their densities if the matrix is given.
class FactorNodes {
 public:
  FactorNodes(Composer& c, Factoring factoring)
      : c_(c), factoring_(factoring), given_(c.is_given() ? std::optional(c.given_matrix(factoring)) : std::nullopt) {
    factors.pivots.resize(c.size());
    for (int i = 0; i < c.size(); ++i) factors.rows.emplace_back(i);
  }

  Scalar pivot(int i, std::string_view distribution, Scalars arguments) {
    return factors.pivots[i] = c_.node(distribution, std::move(arguments),
                                       given_ ? std::optional(given_->pivots[i]) : std::nullopt, i + i * c_.size());
  }

  Scalar factor(int i, int j, std::string_view distribution, Scalars arguments) {
    return factors.rows[i][j] = c_.node(distribution, std::move(arguments),
                                        given_ ? std::optional(given_->rows[i][j]) : std::nullopt, i + j * c_.size());
  }

  /// The matrix's elements.
  Scalars finish(std::function<Numbers(const Numbers&)> to_unknowns) {
    if (!given_) {
      c_.to_unknowns = std::move(to_unknowns);
      return c_.multiply_out(factors, factoring_);
    }
    const int of_inverse = factoring_ == Factoring::kCovariance ? c_.size() + 1 : 0;
    Scalars log_jacobians;
    for (int i = 0; i < c_.size(); ++i)
      log_jacobians.push_back(c_.multiply(Scalar::constant(of_inverse - i), c_.call("log", {factors.pivots[i]})));
    c_.add_log_density(c_.sum(log_jacobians));
    return c_.values();
  }

  Factors factors;

 private:
  Composer& c_;
  Factoring factoring_;
  std::optional<Factors> given_;
};

/// Bartlett's decomposition, as T' D T with gamma pivots and normal rows. These are the very factors that a dmnorm
/// child uses, so each is conjugate to it.
FactorNodes bartlett(Composer& c, Factoring factoring) {
  const Factors scale = c.matrix(0, Factoring::kPlain);
  const Scalar freedom = scalar_above(c, 1, c.size() - 1);
  const Scalar half = Scalar::constant(0.5);
  FactorNodes nodes(c, factoring);
  for (int i = 0; i < c.size(); ++i) {
    const Scalar shape = c.multiply(half, c.add(freedom, Scalar::constant(i + 1 - c.size())));
    const Scalar pivot = nodes.pivot(i, "dgamma", {shape, c.multiply(half, scale.pivots[i])});
    for (int j = i; j-- > 0;) {
      Scalars column;
      for (int m = j + 1; m < i; ++m) column.push_back(scale.rows[m][j]);
      const Scalar sum = c.add(c.dot(std::span(nodes.factors.rows[i]).subspan(j + 1), column), scale.rows[i][j]);
      nodes.factor(i, j, "dnorm", {c.subtract(Scalar::constant(0), sum), c.multiply(pivot, scale.pivots[j])});
    }
  }
  return nodes;
}

/// Whether it is upper triangular with a positive diagonal and columns of length 1, as far as typed digits allow.
bool is_correlation_factor(const Numbers& upper, std::size_t size) {
  constexpr double kRounding = 0.01;
  for (std::size_t j = 0; j < size; ++j) {
    double length = 0;
    for (std::size_t i = 0; i < size; ++i) {
      if (i > j && upper[i + j * size] != 0) return false;
      length += kernels::square(upper[i + j * size]);
    }
    if (!(upper[j + j * size] > 0 && std::abs(length - 1) <= kRounding)) return false;
  }
  return true;
}

Numbers correlation_unknowns(const Numbers& upper) {
  const std::size_t size = rows_of_square(upper.size());
  Numbers unknowns;
  if (!is_correlation_factor(upper, size)) return unknowns;
  for (std::size_t j = 0; j < size; ++j) {
    Numbers column(j);
    double rest = kernels::square(upper[j + j * size]);
    for (std::size_t i = j; i-- > 0;) {
      rest += kernels::square(upper[i + j * size]);
      column[i] = 0.5 + 0.5 * upper[i + j * size] / std::sqrt(rest);
    }
    unknowns.insert(unknowns.end(), column.begin(), column.end());
  }
  return unknowns;
}

/// The density of the elements above the diagonal, given the shapes of each row's partial correlations.
void correlation_density(Composer& c, const Scalars& shapes) {
  const Scalars x = c.values();
  const std::size_t size = c.size();
  Numbers numbers(x.size());
  std::ranges::transform(x, numbers.begin(), &Scalar::number);
  if (std::ranges::all_of(x, &Scalar::is_known) && !is_correlation_factor(numbers, size))
    return c.rule_out("it must be upper triangular, with a positive diagonal and columns of length 1");
  Scalars terms;
  for (std::size_t j = 1; j < size; ++j) {
    const Scalar power = c.multiply(Scalar::constant(2), c.subtract(shapes[j - 1], Scalar::constant(1)));
    const Scalar log_beta = c.call("lbeta", {shapes[j - 1], Scalar::constant(0.5)});
    terms.push_back(c.subtract(c.multiply(power, c.call("log", {x[j + j * size]})),
                               c.multiply(Scalar::constant(static_cast<double>(size - j)), log_beta)));
  }
  c.add_log_density(c.sum(terms));
}

}  // namespace

Scalars wishart(Composer& c) { return bartlett(c, Factoring::kPrecision).finish(wishart_unknowns); }

Scalars inverse_wishart(Composer& c) { return bartlett(c, Factoring::kCovariance).finish(inverse_wishart_unknowns); }

/// Huang and Wand's (2013) Wishart, whose diagonal scale has gammas 2 freedom dgamma(1 / 2, 1 / scale^2). Each of those
/// bears on one column of Bartlett's factors alone, and is integrated out of it: the pivot is then a scaled F, and the
/// factors below it are a t.
Scalars scaled_wishart(Composer& c) {
  const Scalars scales = c.vector(0);
  if (std::ranges::any_of(scales, [](const Scalar& x) { return x.is_known() && !kernels::is_positive(x.number); }))
    c.fail(0, "must be positive and finite");
  const Scalar freedom = scalar_above(c, 1, 0);
  FactorNodes nodes(c, Factoring::kPrecision);
  for (int j = c.size(); j-- > 0;) {
    const Scalar scale = c.keep(scales[j]);
    const Scalar own = c.add(freedom, Scalar::constant(j));
    const Scalar pivot =
        nodes.pivot(j, "dscaled.gamma", {c.multiply(scale, c.call("sqrt", {c.divide(freedom, own)})), own});
    Scalar spread = c.add(c.divide(Scalar::constant(1), c.multiply(freedom, c.multiply(scale, scale))), pivot);
    for (int i = j + 1; i < c.size(); ++i) {
      spread = c.keep(spread);
      const Scalar weight = nodes.factors.pivots[i];
      const Scalar degrees = c.add(freedom, Scalar::constant(i));
      const Scalar x =
          nodes.factor(i, j, "dt", {Scalar::constant(0), c.divide(c.multiply(weight, degrees), spread), degrees});
      spread = c.add(spread, c.multiply(weight, c.multiply(x, x)));
    }
  }
  return nodes.finish(scaled_wishart_unknowns);
}

/// Each column is a stick of length 1, broken by partial correlations that are independent betas on -1 to 1
/// (Lewandowski, Kurowicka and Joe 2009).
Scalars correlation_factor(Composer& c) {
  const Scalar shape = c.keep(c.call("(positive)", {scalar_above(c, 0, 0)}));
  const int size = c.size();
  if (const Scalar rows = without_round_off(c.scalar(1)); !rows.is(size))
    c.fail(1, fmt::format("must be fixed at the matrix's {} rows", size));
  Scalars shapes;
  for (int i = 0; i + 1 < size; ++i) shapes.push_back(c.keep(c.add(shape, Scalar::constant(0.5 * (size - 2 - i)))));
  if (c.is_given()) {
    correlation_density(c, shapes);
    return c.values();
  }
  Scalars upper(c.given().size(), Scalar::constant(0));
  for (int j = 0; j < size; ++j) {
    Scalar rest = Scalar::constant(1);
    for (int i = 0; i < j; ++i) {
      const Scalar part = c.node("dbeta", {shapes[i], shapes[i]}, std::nullopt, i + j * size);
      const Scalar twice = c.multiply(Scalar::literal(2), part);
      upper[i + j * size] = c.keep(c.multiply(rest, c.subtract(twice, Scalar::literal(1))));
      const Scalar root = c.call("sqrt", {c.multiply(part, c.subtract(Scalar::literal(1), part))});
      rest = c.keep(c.multiply(rest, c.multiply(Scalar::literal(2), root)));
    }
    upper[j + j * size] = rest;
  }
  c.to_unknowns = correlation_unknowns;
  return upper;
}

data::Extents square_of_length(const Shaped& argument) {
  const auto rows = static_cast<int>(argument.elements.size());
  return {rows, rows};
}

/// The distribution refuses a value that is no size.
data::Extents square_of_value(const Shaped& argument) {
  const Scalar rows = argument.elements[0];
  const int size = rows.is_known() && rows.number >= 1 ? static_cast<int>(std::lround(std::min(rows.number, 1e9))) : 1;
  return {size, size};
}

}  // namespace manychain::catalog
