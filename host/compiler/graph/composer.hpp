// The graph's side of a call of a multivariate distribution or of a function of arrays.
#pragma once

#include "host/compiler/graph/evaluator.hpp"

namespace manychain::graph {

using catalog::Given;

class Composer final : public InGraph<catalog::Composer> {
 public:
  /// `places` are those of a node's elements. With none, nothing is added to the graph but what the result needs.
  Composer(Evaluator& evaluator, const Expression& call, std::span<const Expression> arguments, Given values = {},
           std::vector<Place> places = {});

  /// Makes the node a matrix, before anything else is called.
  void make_square();
  [[nodiscard]] Scalar log_density() { return sum(terms_); }

  std::vector<Vertex> unknowns;
  bool eliminated = false;  // the given values follow from observed sums

 private:
  [[nodiscard]] int arguments() const override { return static_cast<int>(arguments_.size()); }
  [[nodiscard]] bool has(int argument) const override {
    return argument < arguments() && arguments_[argument].kind != Expression::Kind::kEmpty;
  }
  Shaped array(int argument) override { return evaluator_.evaluate(arguments_[argument]); }
  std::vector<int> whole_numbers(int argument, std::string_view what) override {
    return evaluator_.whole_numbers(arguments_[argument], what);
  }
  Factors factorise(int argument, Factoring factoring) override {
    return evaluator_.factorise(arguments_[argument], factoring);
  }
  std::optional<Factors> factors_if_symmetric(const Scalars& matrix, Factoring factoring) override;
  Scalars multiply_out(const Factors& factors, Factoring factoring) override;
  Scalars cross_product(const Scalars& matrix, bool is_upper) override;
  Scalars shared_cells(std::string_view function, const Scalars& list) override;
  Scalars inner_products(const std::vector<Scalars>& rows, const std::vector<Scalars>& columns) override {
    return evaluator_.inner_products(rows, columns);
  }
  void check_size(double elements) const override { evaluator_.check_size(call_, elements); }
  [[noreturn]] void refuse(int argument, const std::string& message) const override {
    evaluator_.fail(argument == kWhole ? call_ : arguments_[argument], message);
  }

  [[nodiscard]] bool is_function() const override { return places_.empty(); }
  Scalar scalar(int argument) override;
  Scalars vector(int argument) override;
  Factors matrix(int argument, Factoring factoring) override;
  Factors given_matrix(Factoring factoring) override;
  Factors factorise_elements(const Scalars& matrix, Factoring factoring) override {
    return evaluator_.workspace().matrices.factorise(forms_, origin_, matrix, factoring);
  }
  std::shared_ptr<catalog::spatial::Kriging> kriging_of(int argument) override;
  catalog::Regression* regression_on(const Scalars& means, const Factors& factors) override;
  Scalar node(const catalog::Distribution& distribution, Scalars arguments, std::optional<Scalar> x,
              int element) override;
  void add_log_density(Scalar term) override;
  void add_term(Scalar term) override;
  [[nodiscard]] int vertices() const override { return forms_.graph().size(); }
  void rule_out(const std::string& cause) override;
  [[noreturn]] void fail(int argument, const std::string& message) const override;

  Evaluator& evaluator_;
  const Expression& call_;
  std::span<const Expression> arguments_;
  std::vector<Place> places_;
  Scalars terms_;
};

}  // namespace manychain::graph
