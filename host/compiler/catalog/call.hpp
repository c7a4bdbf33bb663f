// A call of a function of arrays or of a multivariate distribution, as its row in the catalog sees it.
#pragma once

#include <optional>
#include <string>

#include "host/compiler/catalog/arithmetic.hpp"

namespace manychain::catalog {

/// A lower triangular matrix with ones on its diagonal, and positive pivots. A pivot is NaN if the matrix that they
/// come from is not symmetric and positive definite.
struct Factors {
  std::vector<Scalars> rows;  // row i has its i elements left of the diagonal
  Scalars pivots;
  int id = -1;  // from 0 up for those that several calls can share

  [[nodiscard]] int size() const { return static_cast<int>(pivots.size()); }
  [[nodiscard]] bool have_failed() const { return std::ranges::any_of(pivots, &Scalar::is_nan); }
};

enum class Factoring {
  kPlain,       // the matrix is L D L'
  kPrecision,   // it is T' D T
  kCovariance,  // its inverse is T' D T
};

/// Whatever reads an argument throws InputError for a fault in it.
class Call : public Arithmetic {
 public:
  /// Stands for the whole call in `refuse`.
  static constexpr int kWhole = -1;

  [[nodiscard]] virtual int arguments() const = 0;
  /// Whether that argument is given, and not left out.
  [[nodiscard]] virtual bool has(int argument) const = 0;
  [[nodiscard]] virtual Shaped array(int argument) = 0;
  /// `what` names their use, for messages.
  [[nodiscard]] virtual std::vector<int> whole_numbers(int argument, std::string_view what) = 0;
  [[nodiscard]] virtual Factors factorise(int argument, Factoring factoring) = 0;
  /// Of a square matrix that is symmetric by its making, unless it is known not to be positive definite.
  [[nodiscard]] virtual std::optional<Factors> factors_if_symmetric(const Scalars& matrix, Factoring factoring) = 0;
  /// The elements of the precision or covariance with those factors, which are then known without any work.
  [[nodiscard]] virtual Scalars multiply_out(const Factors& factors, Factoring factoring) = 0;
  /// U' U for a square matrix U, or only for its upper triangle.
  [[nodiscard]] virtual Scalars cross_product(const Scalars& matrix, bool is_upper) = 0;
  /// As `cells`, but once for all calls with the same list.
  [[nodiscard]] virtual Scalars shared_cells(std::string_view function, const Scalars& list) = 0;
  /// Of each row with each column, column by column.
  [[nodiscard]] virtual Scalars inner_products(const std::vector<Scalars>& rows,
                                               const std::vector<Scalars>& columns) = 0;

  /// Refuses a result past the limit, before it takes any memory.
  virtual void check_size(double elements) const = 0;
  [[noreturn]] virtual void refuse(int argument, const std::string& message) const = 0;
};

}  // namespace manychain::catalog
