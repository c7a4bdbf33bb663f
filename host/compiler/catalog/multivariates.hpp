// Multivariate distributions, each written as a product of scalar conditionals. Every update, conjugate rule and
// forward draw for scalar nodes then serves them too.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "host/compiler/catalog/call.hpp"
#include "host/compiler/catalog/contrasts.hpp"
#include "host/compiler/catalog/distributions.hpp"

namespace manychain::catalog {

namespace spatial {
struct Kriging;
}

using Given = std::vector<std::optional<Scalar>>;

/// The conditional means that observed normal vectors with the same means and matrix share.
struct Regression {
  std::vector<double> reference;  // the first one's values
  Scalars means;                  // of each element, if those before it are the reference's. The second node makes them
};

/// Collects the parts of one multivariate node, or those of its log density as a function.
class Composer : public Call {
 public:
  /// The elements, or the rows of a square matrix.
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] const Given& given() const { return given_; }
  [[nodiscard]] bool is_given() const { return given_[0].has_value(); }
  [[nodiscard]] virtual bool is_function() const = 0;
  [[nodiscard]] Scalars values() const {
    Scalars result(given_.size());
    std::ranges::transform(given_, result.begin(), [](const std::optional<Scalar>& x) { return x.value_or(Scalar{}); });
    return result;
  }

  // The arguments. These throw InputError for one that does not fit the node.
  [[nodiscard]] virtual Scalar scalar(int argument) = 0;
  [[nodiscard]] virtual Scalars vector(int argument) = 0;
  [[nodiscard]] virtual Factors matrix(int argument, Factoring factoring) = 0;
  [[nodiscard]] virtual Factors given_matrix(Factoring factoring) = 0;
  /// Of a square matrix that is no argument. A pivot is NaN unless it is positive definite.
  [[nodiscard]] virtual Factors factorise_elements(const Scalars& matrix, Factoring factoring) = 0;
  /// Null unless the argument is all of one node that has left its `kriging`.
  [[nodiscard]] virtual std::shared_ptr<spatial::Kriging> kriging_of(int argument) = 0;
  /// Null unless they are nodes and factors that can be met again.
  [[nodiscard]] virtual Regression* regression_on(const Scalars& means, const Factors& factors) = 0;

  /// A scalar node with the value `x`, or else an unknown one. It is named after that element.
  virtual Scalar node(const Distribution& distribution, Scalars arguments, std::optional<Scalar> x, int element) = 0;
  Scalar node(std::string_view distribution, Scalars arguments, std::optional<Scalar> x, int element) {
    return node(*find_distribution(distribution), std::move(arguments), x, element);
  }
  /// A further term of the log density of given values.
  virtual void add_log_density(Scalar term) = 0;
  /// The same for any values. If they are unknown, it is a part of their prior and not of the deviance.
  virtual void add_term(Scalar term) = 0;
  /// The number that the graph's next vertex will have.
  [[nodiscard]] virtual int vertices() const = 0;
  /// Throws InputError if the node is data. As a function, its density is 0.
  virtual void rule_out(const std::string& cause) = 0;
  /// The message follows the argument's text.
  [[noreturn]] virtual void fail(int argument, const std::string& message) const = 0;

  /// From initial values of the elements to those of the unknown nodes, in the order in which they were made. It
  /// gives none if the values are not possible.
  std::function<std::vector<double>(const std::vector<double>&)> to_unknowns;
  bool is_simplex = false;
  std::optional<Scalar> total;  // of the counts, if the unknowns are all but the last of them
  std::vector<Contrasts> contrasts;
  std::shared_ptr<spatial::Kriging> kriging;
  data::Extents extents;  // of the node, without those of 1

 protected:
  Given given_;
  int size_ = 0;
};

/// A scalar argument that must exceed `least`. Where it is unknown, the densities of the parts see to that.
[[nodiscard]] Scalar scalar_above(Composer& c, int argument, int least);

struct Multivariate {
  std::string_view name;
  std::vector<std::string_view> parameter_names;
  Scalars (*compose)(Composer&);  // returns the elements
  std::string_view alias = {};
  int optional_arguments = 0;                              // the last ones
  int shape_argument = 0;                                  // which has the node's shape, or Call::kWhole for a scalar
  data::Extents (*extents_from)(const Shaped&) = nullptr;  // that argument, if it only implies the shape
  bool is_matrix = false;
  bool has_any_shape = false;  // which `compose` checks
  bool may_be_partly_observed = false;
  bool is_intrinsic_car = false;  // its density does not change with the level of its areas
};

[[nodiscard]] const std::vector<Multivariate>& multivariates();
/// By name or alias. Null if there is none.
[[nodiscard]] const Multivariate* find_multivariate(std::string_view name);
/// What follows `logdensity.` in the name of its function: "mnorm" for `dmnorm`, and "car.proper" for that.
[[nodiscard]] inline std::string_view stem_of(std::string_view name) { return name.substr(name[0] == 'd' ? 1 : 0); }

}  // namespace manychain::catalog
