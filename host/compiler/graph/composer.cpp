#include "host/compiler/graph/composer.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace manychain::graph {

Composer::Composer(Evaluator& evaluator, const Expression& call, std::span<const Expression> arguments, Given values,
                   std::vector<Place> places)
    : InGraph(evaluator.workspace().forms, evaluator.origin()),
      evaluator_(evaluator),
      call_(call),
      arguments_(arguments),
      places_(std::move(places)) {
  given_ = std::move(values);
  size_ = static_cast<int>(given_.size());
}

void Composer::make_square() { size_ = rows_of_square(given_.size()); }

Scalar Composer::scalar(int argument) { return keep(evaluator_.scalar(arguments_[argument], "this parameter")); }

Scalars Composer::vector(int argument) {
  const Shaped array = evaluator_.array(arguments_[argument]);
  if (dropped(array.extents) != data::Extents{size_}) {
    fail(argument, fmt::format("must be {}, but is {}", data::describe({size_}), data::describe(array.extents)));
  }
  return {array.elements.begin(), array.elements.end()};
}

Factors Composer::matrix(int argument, Factoring factoring) {
  Factors factors = evaluator_.factorise(arguments_[argument], factoring);
  if (factors.size() != size_)
    fail(argument, fmt::format("must be {0} by {0}, but is {1} by {1}", size_, factors.size()));
  return factors;
}

Factors Composer::given_matrix(Factoring factoring) {
  Factors factors = evaluator_.workspace().matrices.factorise(forms_, origin_, values(), factoring);
  if (factors.have_failed()) {
    rule_out("it is not symmetric and positive definite");
  }
  return factors;
}

std::shared_ptr<catalog::spatial::Kriging> Composer::kriging_of(int argument) {
  const Expression& node = arguments_[argument];
  if (node.kind != Expression::Kind::kVariable) return nullptr;
  Workspace& work = evaluator_.workspace();
  const int variable = evaluator_.scope().find(node);
  std::vector<std::size_t> offsets = evaluator_.offsets(node, data::Extents(evaluator_.scope().extents(variable)));
  if (offsets.empty()) return nullptr;
  evaluator_.scope().bind(variable, offsets[0]);
  const auto found = work.krigings.find({variable, std::move(offsets)});
  return found == work.krigings.end() ? nullptr : found->second;
}

catalog::Regression* Composer::regression_on(const Scalars& means, const Factors& factors) {
  const auto is_node = [](const Scalar& x) { return x.kind == Term::Kind::kOperand; };
  if (factors.id == kNone || !std::ranges::all_of(means, is_node)) return nullptr;
  std::vector<int> nodes(means.size());
  std::ranges::transform(means, nodes.begin(), &Scalar::id);
  return &evaluator_.workspace().regressions[{factors.id, std::move(nodes)}];
}

std::optional<Factors> Composer::factors_if_symmetric(const Scalars& matrix, Factoring factoring) {
  if (!may_be_factorised(forms_, origin_, matrix)) return std::nullopt;
  Factors factors = evaluator_.workspace().matrices.factorise(forms_, origin_, matrix, factoring);
  if (factors.have_failed()) return std::nullopt;
  return factors;
}

Scalars Composer::multiply_out(const Factors& factors, Factoring factoring) {
  return evaluator_.workspace().matrices.multiply_out(forms_, origin_, factors, factoring);
}

Scalars Composer::cross_product(const Scalars& matrix, bool is_upper) {
  return evaluator_.workspace().matrices.cross_product(forms_, origin_, matrix, is_upper);
}

Scalars Composer::shared_cells(std::string_view function, const Scalars& list) {
  if (std::ranges::all_of(list, &Scalar::is_known)) return cells(function, list);
  const Vertex vertex = this->list(list).id;
  const auto [first, is_new] =
      evaluator_.workspace().aggregates.try_emplace({catalog::find_function(function), vertex});
  if (is_new) first->second = cells(function, forms_.elements(vertex))[0];
  Scalars result;
  for (int cell = 0; cell < std::ssize(list); ++cell) result.push_back(Scalar::vertex(first->second.id + cell));
  return result;
}

Scalar Composer::node(const catalog::Distribution& distribution, Scalars arguments, std::optional<Scalar> x,
                      int element) {
  if (is_function()) {
    arguments.insert(arguments.begin(), x.value_or(Scalar{}));
    terms_.push_back(call(fmt::format("logdensity.{}", distribution.name.substr(1)), arguments));
    return arguments[0];
  }
  const Vertex vertex = forms_.add_stochastic({.distribution = &distribution,
                                               .arguments = std::move(arguments),
                                               .value = x,
                                               .part = true,
                                               .eliminated = eliminated},
                                              origin_, places_[element]);
  if (x) return *x;
  unknowns.push_back(vertex);
  return Scalar::vertex(vertex);
}

void Composer::add_log_density(Scalar term) {
  if (is_function()) {
    terms_.push_back(term);
  } else if (term.is_known() && !(term.number > -kernels::kInfinity)) {
    rule_out("its parameters give it no probability, or are not allowed");
  } else {
    node(catalog::potential(), {term}, number(0), 0);
  }
}

void Composer::add_term(Scalar term) {
  if (is_given()) return add_log_density(term);
  forms_.add_stochastic({.distribution = &catalog::potential(),
                         .arguments = {term},
                         .value = number(0),
                         .part = true,
                         .eliminated = true},
                        origin_, places_[0]);
}

void Composer::rule_out(const std::string& cause) {
  if (is_function()) return terms_.push_back(number(-kernels::kInfinity));
  const bugs::Relation& relation = *origin_.relation;
  std::vector<std::string> elements;
  for (const Scalar& x : values()) elements.push_back(fmt::format("{}", x.number));
  evaluator_.fail(relation.target,
                  fmt::format("`{}` is ({}), which `{}` cannot give: {}", relation.target.span.text(),
                              text::listed(elements), relation.value.name, cause),
                  "correct the data, or choose another distribution");
}

void Composer::fail(int argument, const std::string& message) const {
  const std::string owner = is_function() ? "" : fmt::format("for `{}`, ", origin_.relation->target.span.text());
  evaluator_.fail(arguments_[argument], fmt::format("{}`{}` {}", owner, arguments_[argument].span.text(), message));
}

}  // namespace manychain::graph
