// Multivariate distributions, each written as a product of scalar conditionals. Every update, conjugate rule and
// forward draw for scalar nodes then serves them too.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "host/compiler/graph/evaluator.hpp"

namespace manychain::graph {

using Given = std::vector<std::optional<Scalar>>;

/// Collects the parts of one multivariate node, or those of its log density as a function.
class Composer : public Arithmetic {
 public:
  /// `places` are those of the elements. With none, nothing is added to the graph but `log_density()`.
  Composer(Evaluator& evaluator, std::span<const Expression> arguments, Given values, std::vector<Place> places);

  /// The elements, or the rows of a square matrix.
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] const Given& given() const { return given_; }
  [[nodiscard]] bool is_given() const { return given_[0].has_value(); }
  [[nodiscard]] bool is_function() const { return places_.empty(); }
  [[nodiscard]] Scalars values() const;

  // The arguments. These throw InputError for one that does not fit the node.
  [[nodiscard]] Scalar scalar(int argument);
  [[nodiscard]] Scalars vector(int argument);
  [[nodiscard]] Factors matrix(int argument, Factoring factoring);
  [[nodiscard]] Factors given_matrix();
  [[nodiscard]] Scalars multiply_out(const Factors& factors);

  /// A scalar node with the value `x`, or else an unknown one. It is named after that element.
  Scalar node(const catalog::Distribution& distribution, Scalars arguments, std::optional<Scalar> x, int element);
  Scalar node(std::string_view distribution, Scalars arguments, std::optional<Scalar> x, int element);
  /// A further term of the log density of given values.
  void add_log_density(Scalar term);
  [[nodiscard]] Scalar log_density() { return sum(terms_); }
  /// Throws InputError if the node is data. As a function, its density is 0.
  void rule_out(const std::string& cause);
  [[noreturn]] void fail(int argument, const std::string& message) const;

  /// From initial values of the elements to those of the unknown nodes, in the order in which they were made. It
  /// gives none if the values are not possible.
  std::function<std::vector<double>(const std::vector<double>&)> to_unknowns;
  std::vector<Vertex> unknowns;
  bool is_simplex = false;
  std::optional<Scalar> total;  // of the counts, if the unknowns are all but the last of them
  bool eliminated = false;      // the given values follow from observed sums

  /// Makes the node a matrix, before anything else is called.
  void make_square();

 private:
  Evaluator& evaluator_;
  std::span<const Expression> arguments_;
  Given given_;
  std::vector<Place> places_;
  int size_;
  Scalars terms_;
};

struct Multivariate {
  std::string_view name;
  std::string_view alias;
  std::vector<std::string_view> parameter_names;
  Scalars (*compose)(Composer&);  // returns the elements
  int shape_argument = 0;         // which has the node's shape
  bool is_matrix = false;
  bool may_be_partly_observed = false;
};

[[nodiscard]] const std::vector<Multivariate>& multivariates();
/// By name or alias. Null if there is none.
[[nodiscard]] const Multivariate* find_multivariate(std::string_view name);

}  // namespace manychain::graph
