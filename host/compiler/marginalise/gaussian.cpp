#include "host/compiler/marginalise/gaussian.hpp"

#include <algorithm>
#include <set>

#include "host/compiler/marginalise/affine.hpp"
#include "host/compiler/marginalise/areas.hpp"
#include "host/compiler/marginalise/reader.hpp"

namespace manychain::marginalise {
namespace {

using Kind = Expressions::Kind;

constexpr std::size_t kMostFieldFactors = 200'000;
constexpr double kWorkPerPlainCost = 60;

/// `dflat` counts as a normal of precision 0.
bool is_plain_normal(const graph::Form& form) {
  return form.distribution != nullptr && !form.is_truncated() &&
         (form.distribution->id == ir::DistributionId::Normal || form.distribution->id == ir::DistributionId::Flat);
}

/// The share of one component in a field. Its variables are its hidden nodes' positions.
struct Draft {
  struct Normal {
    Affine residual;
    Expression precision = kNone;
    bool is_datum = false;
  };

  struct Other {
    Affine form;
    Expression predictor = kNone;
    Expression law = kNone;
  };

  std::vector<std::pair<int, Affine>> shifts;  // of the variables that are not their nodes, in order
  std::vector<Areas> areas;
  std::vector<Normal> normals;
  std::vector<Other> others;
  bool has_unlinked_child = false;  // which is no function of one linear predictor
  std::vector<Vertex> obstacles;    // without which a normal factor might be linear

  [[nodiscard]] bool is_exact() const { return others.empty() && !has_unlinked_child; }
};

/// What the components that are accepted add up to.
struct Assembly {
  std::vector<Field::Node> nodes;
  std::vector<Residual> residuals;
  std::vector<Constraint> constraints;
  std::vector<Field::StandIn> stand_ins;
  std::vector<Vertex> factors;
  double plain_cost = 0;
  bool has_coupled_prior = false;
};

class FieldFinder {
 public:
  FieldFinder(const Graph& graph, const std::vector<bool>& active, std::vector<bool> candidates,
              Expressions& expressions, Extension& extension, Marginal& marginal)
      : graph_(graph),
        active_(active),
        is_open_(std::move(candidates)),
        x_(expressions),
        extension_(extension),
        marginal_(marginal),
        reader_(graph, expressions, false),
        forms_(expressions),
        reads_discrete_(graph.size()) {
    for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
      if (marginal.is_replaced[vertex] && is_open_[vertex]) close({&vertex, 1}, Fate::kReadsSummed);
      reads_discrete_[vertex] =
          graph.is_stochastic(vertex) ? is_summed_out(marginal.fates[vertex]) : graph.has_marked_parent(vertex, reads_discrete_);
    }
  }

  void find() {
    constexpr int kRounds = 4;
    integrate_with_fixed_effects();
    for (int round = 1; std::ranges::count(is_open_, true) > 0; ++round) {
      const std::vector<Component> components = find_components(graph_, active_, is_open_);
      const std::size_t factors = count_factors(components);
      for (const Component& component : components) {
        if (!has_normal_children(component) && !has_coupled_prior(component)) {
          close(component.hidden, Fate::kNotNormal);
        } else if (factors > kMostFieldFactors) {
          close(component.hidden, Fate::kTooLarge);
        } else {
          consider(component, round >= kRounds);
        }
      }
    }
    std::vector<bool> follows(graph_.size());
    for (const Assembly* assembly : {&integral_, &preconditioner_}) {
      for (const Field::Node& node : assembly->nodes) follows[node.vertex] = true;
    }
    follows.resize(extension_.graph().size());
    for (Vertex vertex = 0; vertex < std::ssize(follows); ++vertex)
      follows[vertex] = follows[vertex] || extension_.graph().has_marked_parent(vertex, follows);
    marginal_.integral = finish(integral_, follows);
    marginal_.preconditioner = finish(preconditioner_, follows);
  }

 private:
  [[nodiscard]] bool is_normal(Vertex factor) const {
    const graph::Form& form = graph_.form(factor);
    return (is_plain_normal(form) || is_quadratic(form)) && !marginal_.is_replaced[factor];
  }

  [[nodiscard]] bool has_normal_children(const Component& component) const {
    return std::ranges::all_of(component.factors, [&](Vertex factor) { return is_normal(factor); });
  }

  /// Whether a recursion or a prior may tie nodes of one variable together. For others, such as nested effects,
  /// recentring does as well as a factor, for less work.
  [[nodiscard]] bool has_coupled_prior(const Component& component) const {
    const auto is_tied = [&](Vertex node) {
      return std::ranges::any_of(graph_.parents(node), [&](graph::Operand parent) {
        return parent >= 0 &&
               (is_open_[parent] ? graph_.nodes[parent].place.variable == graph_.nodes[node].place.variable
                                 : std::ranges::binary_search(component.stored, parent));
      });
    };
    return std::ranges::any_of(component.stored, [&](Vertex vertex) { return continues_recursion(vertex); }) ||
           std::ranges::any_of(component.hidden, is_tied) ||
           std::ranges::any_of(component.factors, [&](Vertex factor) { return is_quadratic(graph_.form(factor)); });
  }

  void close(std::span<const Vertex> nodes, Fate fate) {
    for (const Vertex node : nodes) {
      is_open_[node] = false;
      marginal_.fates[node] = fate;
    }
  }

  /// A mean that HMC moves makes a funnel with the spread of its effects. So a few nodes with fixed priors join a
  /// field, if all of them can be integrated out with it.
  void integrate_with_fixed_effects() {
    constexpr std::ptrdiff_t kMostFixed = 16;
    const std::vector<bool> is_effect = is_open_;
    for (Vertex node = 0; node < graph_.size(); ++node)
      is_open_[node] = active_[node] && graph_.is_unknown(node) && is_normal(node);
    std::size_t factors = 0;
    for (const Component& component : find_components(graph_, active_, is_open_)) {
      const auto fixed = std::ranges::count_if(component.hidden, [&](Vertex node) { return !is_effect[node]; });
      if (fixed == 0 || fixed > kMostFixed || fixed == std::ssize(component.hidden) ||
          !has_normal_children(component) || (factors += component.factors.size()) > kMostFieldFactors)
        continue;
      const std::optional<Draft> draft = try_to_read(component);
      if (draft && draft->obstacles.empty() && draft->is_exact() && !fault_of_integral(component, *draft, true))
        accept(component, *draft);
    }
    for (Vertex node = 0; node < graph_.size(); ++node) is_open_[node] = is_open_[node] && is_effect[node];
  }

  std::optional<Draft> try_to_read(const Component& component) {
    std::optional<Draft> draft;
    try {
      draft = read(component);
    } catch (const OverBudget&) {
      draft.reset();
    }
    reader_.forget(component);
    for (const Vertex vertex : std::exchange(discrete_read_, {})) reader_.define(vertex, kNone);
    forms_.clear();
    return draft;
  }

  void consider(const Component& component, bool is_last_try) {
    const std::optional<Draft> draft = try_to_read(component);
    if (!draft) return close(component.hidden, Fate::kTooDense);
    if (!draft->obstacles.empty()) return close(is_last_try ? component.hidden : draft->obstacles, Fate::kNotLinear);
    if (!draft->is_exact() && (draft->has_unlinked_child || !has_coupled_prior(component)))
      return close(component.hidden, Fate::kNotNormal);
    const std::optional<Fate> fault = draft->is_exact() ? fault_of_integral(component, *draft, false) : std::nullopt;
    if (fault) return close(component.hidden, *fault);
    accept(component, *draft);
  }

  /// Where the data leave a direction to vague priors alone, as in mu + a[j], precise data would take all digits from
  /// its pivot. HMC does as well there if it can afford a dense metric, or can move the fixed nodes and integrate the
  /// rest.
  std::optional<Fate> fault_of_integral(const Component& component, const Draft& draft, bool has_fixed) {
    constexpr std::size_t kMostForDenseMetric = 100;
    constexpr double kPreciseData = 1e6;
    constexpr double kLeastShare = 1e-8;
    Assembly alone;
    add(component, draft, alone);
    try {
      static_cast<void>(
          factorise_pattern(alone.nodes, alone.residuals, alone.constraints, kWorkPerPlainCost * alone.plain_cost));
    } catch (const OverBudget&) {
      return Fate::kTooDense;
    }
    double known = 0;
    bool are_all_known = true;
    bool are_data_known = true;
    for (std::size_t i = 0; i < alone.residuals.size(); ++i) {
      const Scaled& precision = alone.residuals[i].precision;
      const bool is_datum = draft.normals[i].is_datum;
      if (is_datum && precision.vertex == kNone) known = std::max(known, precision.constant);
      are_all_known = are_all_known && precision.vertex == kNone;
      are_data_known = are_data_known && (precision.vertex == kNone || !is_datum);
    }
    if (!has_fixed && !are_all_known && alone.nodes.size() > kMostForDenseMetric) return std::nullopt;
    const double share = least_share_of_pivots(alone.residuals, alone.constraints, static_cast<int>(alone.nodes.size()),
                                               are_data_known ? known : kPreciseData);
    return share < kLeastShare ? std::optional(Fate::kUnidentified) : std::nullopt;
  }

  void accept(const Component& component, const Draft& draft) {
    Assembly& assembly = draft.is_exact() ? integral_ : preconditioner_;
    assembly.has_coupled_prior = assembly.has_coupled_prior || has_coupled_prior(component);
    close(component.hidden, draft.is_exact() ? Fate::kIntegrated : Fate::kPreconditioned);
    add(component, draft, assembly);
  }

  /// What depends on a discrete node that is summed out is hidden too, and has no linear form.
  void hide_discrete_parents(Vertex vertex) {
    for (const graph::Operand parent : graph_.parents(vertex)) {
      if (parent < 0 || !reads_discrete_[parent] || x_.has_hidden(reader_.value(parent))) continue;
      Expression meaning = x_.hidden(parent);
      if (graph_.is_list(parent)) meaning = x_.list(Words(graph_.parents(parent).size(), meaning));
      reader_.define(parent, meaning);
      discrete_read_.push_back(parent);
    }
  }

  Draft read(const Component& component) {
    constexpr double kEffortPerVertex = 100;
    forms_.effort_left = kEffortPerVertex * static_cast<double>(component.factors.size() + component.stored.size());
    for (int i = 0; i < std::ssize(component.hidden); ++i) {
      reader_.define(component.hidden[i], x_.hidden(component.hidden[i]));
      forms_.define(component.hidden[i], forms_.variable(i));
    }
    Draft draft;
    std::vector<bool> is_used(component.hidden.size());
    define_areas(component, is_used, draft);
    if (!draft.obstacles.empty()) return draft;
    for (const Vertex vertex : component.stored) {
      if (tree_of(graph_, vertex) != nullptr) continue;
      hide_discrete_parents(vertex);
      const bool is_matrix =
          !graph_.is_list(vertex) && (graph_.is_cell(vertex) || graph_.form(vertex).triangle() != nullptr);
      const Expression formula = is_matrix ? x_.hidden(vertex) : reader_.formula(vertex);
      std::optional<Affine> form = forms_.of(formula);
      reader_.define(vertex, form ? x_.hidden(vertex) : formula);
      if (!form) continue;
      if (continues_recursion(vertex)) change_variable(component, is_used, *form, draft);
      form->offset = x_.kept(form->offset);
      for (auto& [variable, slope] : form->slopes) {
        is_used[variable] = true;
        slope = x_.kept(slope);
      }
      forms_.define(vertex, std::move(*form));
    }
    for (const Vertex factor : component.factors) {
      if (tree_of(graph_, factor) != nullptr) continue;
      hide_discrete_parents(factor);
      add_factor(component, factor, draft);
      if (!draft.obstacles.empty()) break;
    }
    return draft;
  }

  /// Only differences of deviations are read, so each can stand for its area. A tree joins a field whole or not at all.
  void define_areas(const Component& component, std::vector<bool>& is_used, Draft& draft) {
    draft.areas = find_areas(graph_, component);
    for (const auto& [tree, variables] : draft.areas) {
      if (variables.empty())
        std::ranges::copy_if(tree->unknowns, std::back_inserter(draft.obstacles),
                             [&](Vertex v) { return is_open_[v]; });
      for (std::size_t leaf = 0; leaf < variables.size(); ++leaf) {
        is_used[variables[leaf]] = true;
        for (const Vertex vertex : {tree->areas[leaf], tree->deviations[leaf]}) {
          if (vertex == kNone) continue;
          reader_.define(vertex, x_.hidden(vertex));
          forms_.define(vertex, forms_.variable(variables[leaf]));
        }
      }
    }
  }

  [[nodiscard]] bool continues_recursion(Vertex stored) const {
    return !graph_.is_list(stored) && std::ranges::any_of(graph_.parents(stored), [&](graph::Operand parent) {
      return parent >= 0 && graph_.is_deterministic(parent) && &graph_.relation(parent) == &graph_.relation(stored);
    });
  }

  /// In level[t] <- level[t - 1] + step[t], the level takes the step's place as a variable, or the precision would be
  /// dense. The Jacobian of that is 1.
  void change_variable(const Component& component, std::vector<bool>& is_used, Affine& form, Draft& draft) {
    const auto fresh = std::ranges::find_if(form.slopes, [&](const auto& entry) {
      return !is_used[entry.first] && x_.is_number(entry.second) && std::isnormal(x_.value(entry.second));
    });
    if (fresh == form.slopes.end() || form.slopes.size() < 2) return;
    const auto [variable, slope] = *fresh;
    Affine rest = forms_.variable(variable);
    rest.slopes = std::exchange(form.slopes, {{variable, slope}});
    rest.slopes.erase(variable);
    rest = forms_.scaled(rest, "/", slope);
    for (const auto& [other, unused] : rest.slopes) is_used[other] = true;
    Affine node = forms_.variable(variable);
    forms_.add(node, rest, "-");
    forms_.define(component.hidden[variable], std::move(node));
    draft.shifts.emplace_back(variable, std::move(rest));
  }

  void add_factor(const Component& component, Vertex factor, Draft& draft) {
    Expressions::Law law = reader_.law(factor);
    if (is_normal(factor) && law.distribution->is_flat())
      law = {catalog::find_distribution("dnorm"), law.value, {x_.literal(0), x_.literal(0)}};
    const graph::Form& form = graph_.form(factor);
    if (is_normal(factor) && is_quadratic(form)) {
      const Words parts = x_.arguments(law.parameters[0]);
      law = {catalog::find_distribution("dnorm"), parts[1], {x_.literal(0), parts[0]}};
    }
    if (is_normal(factor)) {
      std::optional<Affine> residual = forms_.of(law.value);
      const std::optional<Affine> mean = forms_.of(law.parameters[0]);
      if (residual && mean && !x_.has_hidden(law.parameters[1])) {
        forms_.add(*residual, *mean, "-");
        draft.normals.push_back({std::move(*residual), law.parameters[1], form.observed != kNone && !form.eliminated});
        return;
      }
      draft.obstacles = smallest_relation(component, x_.law(law), is_open_[factor] || is_quadratic(form));
      if (is_quadratic(form) && draft.obstacles.empty()) draft.obstacles = component.hidden;
      if (!draft.obstacles.empty()) return;
    }
    const Expression whole = x_.law(law);
    std::set<Expression> predictors;
    find_predictors(whole, predictors);
    if (predictors.size() != 1 || law.distribution->observable) {
      draft.has_unlinked_child = true;
      return;
    }
    draft.others.push_back({forms_.of(*predictors.begin()).value_or(Affine{}), *predictors.begin(), whole});
  }

  /// The component's nodes of the smallest relation that a factor reads, unless it reads only one and could be a child
  /// like any other.
  std::vector<Vertex> smallest_relation(const Component& component, Expression law, bool is_prior) {
    std::map<const bugs::Relation*, std::vector<Vertex>> nodes;
    for (const Vertex vertex : x_.scope(law)) {
      if (is_open_[vertex]) nodes[&graph_.relation(vertex)];
    }
    if (nodes.size() < (is_prior ? 1U : 2U)) return {};
    for (const Vertex node : component.hidden) {
      if (const auto found = nodes.find(&graph_.relation(node)); found != nodes.end()) found->second.push_back(node);
    }
    const auto rank = [](const auto& entry) { return std::pair(entry.second.size(), entry.second[0]); };
    return std::ranges::min_element(nodes, {}, rank)->second;
  }

  /// The largest linear parts that have a variable.
  void find_predictors(Expression x, std::set<Expression>& predictors) {
    if (!x_.has_hidden(x) || predictors.size() > 1) return;
    if (--forms_.effort_left < 0) throw OverBudget{};
    if (forms_.of(x)) {
      predictors.insert(x);
      return;
    }
    for (const Expression argument : x_.arguments(x)) find_predictors(argument, predictors);
  }

  /// With the hidden nodes as the vertices that they are, and `part` as `stand_in`.
  Expression revealed(Expression x, Expression part = kNone, Expression stand_in = kNone) {
    if (x == part) return stand_in;
    if (!x_.has_hidden(x)) return x;
    if (x_.kind(x) == Kind::kHidden) return x_.operand(x_.id(x));
    Words arguments = x_.arguments(x);
    for (Expression& argument : arguments) argument = revealed(argument, part, stand_in);
    if (x_.kind(x) == Kind::kList && x_.kind(arguments[0]) == Kind::kVertex &&
        extension_.graph().is_list(x_.id(arguments[0])))
      return arguments[0];
    return x_.remake(x, arguments);
  }

  /// Taking constants out lets products that differ only in those be one.
  Scaled scaled(Expression x, int depth = 4) {
    if (x_.is_number(x)) return {x_.value(x)};
    const Words parts = x_.arguments(x);
    if (x_.kind(x) == Kind::kKept && depth > 0) return scaled(parts[0], depth - 1);
    for (int known = 0; known < 2 && x_.kind(x) == Kind::kCall && parts.size() == 2 && depth > 0; ++known) {
      if (!x_.is_number(parts[known]) || !std::isfinite(x_.value(parts[known]))) continue;
      const bool negates = known == 0 && x_.calls(x, "-") && x_.value(parts[0]) == 0;
      if (!negates && !x_.calls(x, "*")) continue;
      const Scaled rest = scaled(parts[1 - known], depth - 1);
      return {rest.constant * (negates ? -1 : x_.value(parts[known])), rest.vertex};
    }
    return {1, extension_.store(x)};
  }

  std::vector<std::pair<int, Scaled>> slopes_of(const Affine& form, int first) {
    std::vector<std::pair<int, Scaled>> slopes;
    for (const auto& [variable, slope] : form.slopes) slopes.emplace_back(first + variable, scaled(slope));
    return slopes;
  }

  void add(const Component& component, const Draft& draft, Assembly& assembly) {
    const int first = static_cast<int>(assembly.nodes.size());
    std::vector<bool> is_shifted(component.hidden.size());
    for (const auto& [variable, shift] : draft.shifts) is_shifted[variable] = true;
    for (int i = 0; i < std::ssize(component.hidden); ++i) {
      if (!is_shifted[i] && tree_of(graph_, component.hidden[i]) == nullptr)
        assembly.nodes.push_back({component.hidden[i], first + i});
    }
    for (const Areas& areas : draft.areas) areas.add_to(assembly.nodes, assembly.constraints, first);
    for (const auto& [variable, shift] : draft.shifts)
      assembly.nodes.push_back({component.hidden[variable], first + variable, slopes_of(shift, first)});
    for (const auto& [residual, precision, is_datum] : draft.normals) {
      assembly.residuals.push_back(
          {scaled(precision), scaled(x_.call("-", {x_.literal(0), residual.offset})), slopes_of(residual, first)});
    }
    for (const auto& [form, predictor, law] : draft.others) {
      Field::StandIn own;
      // A node of its own even if the predictor is one, so that the child reads it for nothing else.
      own.predictor = extension_.store(x_.call("+", {revealed(predictor), x_.literal(0)}));
      own.child = extension_.store(revealed(law, predictor, x_.operand(own.predictor)));
      own.precision = extension_.add_placeholder();
      own.centre = extension_.add_placeholder();
      assembly.stand_ins.push_back(own);
      assembly.residuals.push_back(
          {{1, own.precision}, scaled(x_.call("-", {x_.operand(own.centre), form.offset})), slopes_of(form, first)});
    }
    assembly.factors.insert(assembly.factors.end(), component.factors.begin(), component.factors.end());
    for (const auto* vertices : {&component.factors, &component.stored}) {
      for (const Vertex vertex : *vertices)
        assembly.plain_cost += static_cast<double>(4 + graph_.parents(vertex).size());
    }
  }

  /// `follows` marks the fields' nodes and all their descendants, none of which a precision may read.
  Field finish(const Assembly& assembly, const std::vector<bool>& follows) {
    if (assembly.nodes.empty()) return {};
    Fate fate = Fate::kNotLinear;
    try {
      Field field = factorise_pattern(assembly.nodes, assembly.residuals, assembly.constraints,
                                      kWorkPerPlainCost * assembly.plain_cost);
      field.stand_ins = assembly.stand_ins;
      field.factors = assembly.factors;
      field.has_coupled_prior = assembly.has_coupled_prior;
      if (std::ranges::none_of(field.inputs(), [&](Vertex input) { return follows[input]; })) return field;
    } catch (const OverBudget&) {
      fate = Fate::kTooDense;
    }
    for (const Field::Node& node : assembly.nodes) marginal_.fates[node.vertex] = fate;
    return {};
  }

  const Graph& graph_;
  const std::vector<bool>& active_;
  std::vector<bool> is_open_;  // by vertex: whether it may still join a field
  Expressions& x_;
  Extension& extension_;
  Marginal& marginal_;
  Reader reader_;
  AffineForms forms_;
  std::vector<bool> reads_discrete_;  // by vertex: whether it is summed out, or computed from such a node
  std::vector<Vertex> discrete_read_;
  Assembly integral_;
  Assembly preconditioner_;
};

}  // namespace

std::vector<bool> find_field_candidates(const Graph& graph, const std::vector<bool>& active) {
  constexpr int kManyNodes = 12;
  std::vector<bool> candidates(graph.size());
  for (const graph::Form& form : graph.forms) {
    if (!is_plain_normal(form) || form.observed != kNone) continue;
    const bool has_many = !form.is_shared() && std::ssize(form.vertices) >= kManyNodes;
    for (const Vertex node : form.vertices)
      candidates[node] =
          active[node] && (has_many || !graph.has_constant_parents(node));
  }
  for (const catalog::Contrasts& tree : graph.contrasts) {
    for (const Vertex node : tree.unknowns) candidates[node] = active[node] && tree.is_gaussian;
  }
  return candidates;
}

void find_fields(const Graph& graph, const std::vector<bool>& active, std::vector<bool> candidates,
                 Expressions& expressions, Extension& extension, Marginal& marginal) {
  FieldFinder(graph, active, std::move(candidates), expressions, extension, marginal).find();
}

}  // namespace manychain::marginalise
