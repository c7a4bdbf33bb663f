// Evaluates the expressions of one instance of a relation, element by element.
#pragma once

#include <boost/container/small_vector.hpp>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "host/compiler/catalog/multivariates.hpp"
#include "host/compiler/graph/matrices.hpp"

namespace manychain::graph {

using bugs::Expression;
using catalog::find_multivariate, catalog::Multivariate;

struct Counters {
  std::span<const std::string_view> names;  // outermost first
  std::span<const int> values;

  [[nodiscard]] std::optional<int> find(std::string_view name) const;
  /// "here i is 3 and j is 1", or "" outside loops.
  [[nodiscard]] std::string note() const;
};

/// The instance of a relation that defines an element.
struct Owner {
  const bugs::Relation* relation = nullptr;
  Counters counters;
};

/// Where an expression's variables come from.
class Scope {
 public:
  virtual ~Scope() = default;

  /// The model's own, or null.
  [[nodiscard]] virtual const bugs::Definitions* definitions() const = 0;
  [[nodiscard]] virtual bool has(std::string_view name) const = 0;
  /// A number for the variable. Throws InputError if there is none of that name.
  virtual int find(const Expression& variable) = 0;
  virtual const data::Extents& extents(int variable) = 0;
  /// Nothing if the element has no value.
  virtual std::optional<Scalar> element(int variable, std::size_t offset) = 0;
  /// Evaluates the relation that defines the element, even if that is data.
  virtual void bind(int /*variable*/, std::size_t /*offset*/) {}
  [[nodiscard]] virtual std::optional<Owner> owner(int /*variable*/, std::size_t /*offset*/) const {
    return std::nullopt;
  }
  /// Whether the functions that it calls can have a `~`.
  [[nodiscard]] virtual bool may_draw() const { return false; }
  /// Why an element that has no value is needed, and what to do.
  virtual text::Advice advice_on_missing(int variable) = 0;
};

/// An array that is an argument as a whole.
struct ListArgument {  // NOLINT(bugprone-exception-escape): moving a small_vector never allocates
  Shaped array;
  std::optional<std::vector<double>> numbers;  // if all elements are known
  std::optional<Scalar> list;                  // once it is needed
};

/// What categorical.cpp keeps between instances.
struct Categoricals {
  struct Table {
    Scalar weights;
    Scalar log_totals;
  };

  std::map<std::vector<Vertex>, std::optional<Table>> tables;  // by the lists that are their columns
  std::unordered_map<Vertex, std::size_t> simplex_of;          // by share
  std::size_t composites_seen = 0;
};

/// What the evaluators of one scope share. What some counter does not affect is kept, so that `mean(x[i, ])` or
/// `mu[z[i]]` in a loop costs the length of the array once, and not once per instance.
struct Workspace {
  Scope& scope;
  FormBuilder& forms;
  int depth = 0;  // of nested evaluations
  std::unordered_map<const Expression*, std::vector<int>> counters{};
  std::unordered_map<const Expression*, ListArgument> arguments{};
  std::map<std::pair<const Expression*, std::vector<int>>, Scalar> reductions{};  // by the counters' values
  std::map<std::pair<const catalog::Function*, Vertex>, Scalar> aggregates{};     // by their list
  std::map<std::vector<int>, Scalar> choices{};
  Matrices matrices{};
  Categoricals categoricals{};
  std::map<std::pair<int, std::vector<int>>, catalog::Regression> regressions{};  // by the factors and the means
  /// By variable and offsets.
  std::map<std::pair<int, std::vector<std::size_t>>, std::shared_ptr<catalog::spatial::Kriging>> krigings{};
  std::unordered_map<Vertex, std::pair<Scalar, Scalar>> split_products{};  // by their list; see tricks.cpp

  // The calls of definitions that are in progress, and the results that frame.cpp remembers.
  const bugs::Definition* running = nullptr;
  int depth_at_call = 0;  // of the outermost
  std::size_t steps = 0;
  std::map<std::pair<const bugs::Definition*, std::vector<std::uint64_t>>, Shaped> results{};  // by the arguments
};

/// Every function throws InputError at the part of the expression that is at fault.
class Evaluator {
 public:
  Evaluator(Workspace& workspace, Counters counters, const Origin& origin)
      : work_(workspace), scope_(workspace.scope), counters_(counters), origin_(origin), shares_values_(true) {}
  /// In a scope where an expression may mean something else than in the workspace's, so that no value is kept.
  Evaluator(Workspace& workspace, Scope& scope, Counters counters, const Origin& origin)
      : work_(workspace), scope_(scope), counters_(counters), origin_(origin), shares_values_(false) {}

  [[nodiscard]] Shaped evaluate(const Expression& expression);
  /// `what` names the value's use, for messages.
  [[nodiscard]] Scalar scalar(const Expression& expression, std::string_view what);
  [[nodiscard]] Scalar list(const Expression& expression);
  /// The two steps of `list`. The first returns `scratch`, or what all instances share.
  ListArgument& argument(const Expression& expression, ListArgument& scratch);
  Scalar as_list(ListArgument& argument);
  /// As `p[i, t, ]` is in loops over i and t, so that no other instance reads those elements.
  [[nodiscard]] bool is_indexed_by_all_counters(const Expression& expression) const;
  /// As `evaluate`, but once for all instances where no counter affects it.
  [[nodiscard]] Shaped array(const Expression& expression);
  [[nodiscard]] Factors factorise(const Expression& expression, Factoring factoring);
  /// Of each row with each column, column by column.
  [[nodiscard]] Scalars inner_products(const std::vector<Scalars>& rows, const std::vector<Scalars>& columns);
  [[nodiscard]] std::vector<int> whole_numbers(const Expression& expression, std::string_view what);
  /// The condition of an `if`, which must be fixed.
  [[nodiscard]] bool holds(const Expression& condition);

  /// The ends of a call of `:`.
  [[nodiscard]] WholeRange interval(const Expression& expression);

  /// The offsets that the fixed indices of `variable` select in an array of those extents.
  [[nodiscard]] std::vector<std::size_t> offsets(const Expression& variable, const data::Extents& extents);
  /// How many positions each of those indices selects.
  [[nodiscard]] data::Extents subset_extents(const Expression& variable, const data::Extents& extents);

  /// The functions and operators that a model can call.
  [[nodiscard]] static std::vector<std::string> function_names();

  [[nodiscard]] Workspace& workspace() const { return work_; }
  [[nodiscard]] const Origin& origin() const { return origin_; }
  [[nodiscard]] Scope& scope() const { return scope_; }
  [[nodiscard]] const Counters& counters() const { return counters_; }
  void expect_arguments(const Expression& call, std::size_t count) const;
  void check_size(const Expression& expression, double elements) const;
  void check_shape(const Expression& node, const data::Extents& extents, const Multivariate& distribution) const;
  [[noreturn]] void fail(const Expression& at, const std::string& message, const std::string& help = "") const;

 private:
  /// What one index selects: positions from 0, or one that depends on unknowns.
  struct Subscript {  // NOLINT(bugprone-exception-escape): moving a small_vector never allocates
    boost::container::small_vector<int, 1> positions;
    std::optional<Scalar> stochastic;  // counted from 1 at positions[0]
    int choices = 1;                   // how many positions it can reach from there
    bool reaches_all = false;          // whether each of those is known to have prior mass
  };
  using Subscripts = boost::container::small_vector<Subscript, 3>;

  // subsets.cpp
  Shaped variable(const Expression& expression);
  Shaped subset(const Expression& call);
  /// With NaN for an element that has no value.
  Shaped values_or_missing(const Expression& expression);
  Subscripts subscripts(const Expression& variable, const data::Extents& extents);
  Subscript stochastic_subscript(const Expression& variable, std::size_t dimension, int extent, Scalar index);
  int position(const Expression& variable, std::size_t dimension, int extent, double index) const;
  Scalar element(const Expression& variable, int id, std::size_t offset);
  Scalar choose(const Expression& variable, int id, const Subscripts& subscripts, std::size_t offset);
  Scalar candidates(const Expression& variable, int id, const Subscripts& subscripts, std::size_t offset);

  // calls.cpp
  Shaped call(const Expression& expression);
  Shaped elementwise(const Expression& expression, const catalog::Function& function);
  Scalar reduce(const Expression& expression, const catalog::Function& function);
  Scalar whole(const catalog::Function& function, std::span<const Expression> arguments);
  Shaped per_position(const Expression& expression, const catalog::Function& function);
  Scalar apply(std::string_view function, std::initializer_list<Scalar> arguments);
  Scalar apply(const catalog::Function& function, std::span<ListArgument* const> arguments);

  // array_calls.cpp
  std::optional<Shaped> call_on_arrays(const Expression& expression);
  Shaped sequence(const Expression& expression);
  Shaped measure(const Expression& expression);
  std::optional<Shaped> multivariate_log_density(const Expression& expression);

  // evaluator.cpp
  static ListArgument as_argument(Shaped array);
  /// The positions of those that it reads.
  const std::vector<int>& counters_in(const Expression& expression);

  Workspace& work_;
  Scope& scope_;
  Counters counters_;
  const Origin& origin_;
  bool shares_values_;
};

/// Throws InputError for a name that is no function or distribution here, with advice.
[[noreturn]] void refuse_call(const Expression& call, const std::string& message,
                              const std::vector<std::string_view>& known);

}  // namespace manychain::graph
