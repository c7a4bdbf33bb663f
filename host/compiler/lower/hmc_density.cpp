#include "host/compiler/lower/hmc_density.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "host/compiler/graph/known_law.hpp"
#include "host/compiler/lower/gibbs.hpp"

namespace manychain::lower {
namespace {

using ir::Writer;

/// Writes the density if it has a total to add it to, and otherwise its derivatives.
class Density {
 public:
  Density(Context& context, std::optional<Value> total) : context_(context), total_(std::move(total)) {}

  void write(Writer& writer) {
    const plan::Hmc& hmc = context_.hmc();
    std::map<int, std::vector<int>> by_form;
    for (const Vertex factor : keeps_constants() ? all_unsummed_factors() : hmc.factors)
      by_form[context_.graph.nodes[factor].form].push_back(context_.graph.nodes[factor].instance);
    for (auto& [form, instances] : by_form) {
      std::ranges::sort(instances);
      const plan::FactorClass all = whole_class(context_.graph, form, instances);
      Tape tape(context_, writer);
      add(writer, Factors(context_, all), {ir::index(0), {}, 0, 0, &tape}, 1);
    }
    for (std::size_t id = 0; id < hmc.parts.size(); ++id) {
      if (hmc.parts[id] == plan::Hmc::Part::kSummed) sum_out(writer, context_.plan.groups[id]);
    }
    if (total_) keep_order(writer, *total_);
  }

 private:
  /// The evidence needs them.
  [[nodiscard]] bool keeps_constants() const { return total_ && context_.plan.path == kernels::Path::kFromFitted; }

  /// One reference could not cover all orders. Summed-out nodes need none.
  void keep_order(Writer& writer, const Value& total) const {
    std::vector<Vertex> lower;
    std::vector<Vertex> upper;
    std::vector<double> log_ranks;  // which add up to the logarithm of the number of orders
    const std::vector<Vertex>& members = context_.hmc().members;
    const std::set<Vertex> moved(members.begin(), context_.plan.ordered.empty() ? members.begin() : members.end());
    for (const std::vector<Vertex>& set : context_.plan.ordered) {
      for (std::size_t i = 1; i < set.size() && moved.contains(set[0]); ++i) {
        lower.push_back(set[i - 1]);
        upper.push_back(set[i]);
        log_ranks.push_back(std::log(i + 1));
      }
    }
    if (lower.empty()) return;
    const Value memory = writer.memory();
    writer.loop(
        ir::index(0), sized(static_cast<int>(lower.size())),
        [&](Writer body, const Value& i) {
          const Value ascends =
              context_.operand_column(lower).read(i, memory) <= context_.operand_column(upper).read(i, memory);
          body.add_to(total, ir::column(ir::table(log_ranks), i) + kernels::barrier<Value>(ascends));
        },
        sized(1));
  }

  /// HMC's own, and those that no unknown reaches.
  [[nodiscard]] std::vector<Vertex> all_unsummed_factors() const {
    const Graph& graph = context_.graph;
    std::vector<bool> is_covered = context_.plan.marginal->is_replaced;
    is_covered.resize(graph.size());
    std::vector<Vertex> factors = context_.hmc().factors;
    for (const Vertex factor : factors) is_covered[factor] = true;
    for (std::size_t id = 0; id < context_.plan.groups.size(); ++id) {
      if (context_.hmc().parts[id] != plan::Hmc::Part::kSummed) continue;
      for (const plan::FactorClass& summed : context_.plan.groups[id].factors) {
        for (const int instance : summed.instances.entries)
          is_covered[graph.forms[summed.form].vertices[instance]] = true;
      }
    }
    for (Vertex vertex = 0; vertex < graph.size(); ++vertex) {
      if (context_.plan.uses[vertex] == plan::Use::kActive && graph.is_stochastic(vertex) && !is_covered[vertex])
        factors.push_back(vertex);
    }
    return factors;
  }

  void add(Writer& writer, const Factors& factors, const Viewpoint& viewpoint, const Value& weight) const {
    const Tape& tape = *viewpoint.tape;
    const Factor factor = factors.at(viewpoint);
    const ir::Depends varies = [&](const Value& x) { return tape.varies(x); };
    if (keeps_constants()) return writer.add_to(*total_, factor.sum(ir::fold_data(factor.whole_log_density())));
    if (total_) return writer.add_to(*total_, factor.log_density(varies));
    const ir::Adjoint seed{ir::dependent_terms(factor.working_log_density(), varies), factor.tempered(weight)};
    if (!factor.range) return tape.propagate(writer, {seed});
    tape.propagate(writer, seed, *factor.range, factors.is_even());
  }

  void add(Writer& writer, const Tape& tape, const Value& density) const {
    const Value varying = ir::dependent_terms(density, [&](const Value& x) { return tape.varies(x); });
    if (total_) return writer.add_to(*total_, keeps_constants() ? density : varying);
    tape.propagate(writer, {{varying, 1}});
  }

  void sum_out(Writer& writer, const plan::Group& group) {
    std::vector<Factors> classes;
    classes.reserve(group.factors.size());
    for (const plan::FactorClass& factors : group.factors) classes.emplace_back(context_, factors);
    const auto differ = [&](Vertex a, Vertex b) {
      return graph::finite_support(context_.graph, a) != graph::finite_support(context_.graph, b);
    };
    const bool even =
        std::ranges::adjacent_find(group.members, differ) == group.members.end() &&
        std::ranges::all_of(classes, [](const Factors& each) { return each.has_one_each() && each.is_even(); });
    Tape tape(context_, writer);
    writer.loop(
        ir::index(0), sized(group.targets()),
        [&](Writer body, const Value& target) {
          const auto at = [&](const Value& x) { return Viewpoint{target, {x}, 0, 0, &tape}; };
          if (group.method == plan::Method::kEnumerate) return sum_over_values(body, tape, group, classes, at);
          const bool prior_first = classes[0].own() == 0;
          const catalog::Law<catalog::Symbolic> prior = classes[prior_first ? 0 : 1].at(at(0)).law;
          const Factor child = classes[prior_first ? 1 : 0].at(at(0));
          const catalog::Law<catalog::Symbolic> within = censored_law(context_.graph, group, prior, child);
          const Value allowed =
              kernels::barrier<Value>(prior.distribution->formulas.symbolic.validity(prior.arguments) == 1 &&
                                      list_rises(child.law.arguments[1]) == 1);
          const Value divisor = prior.log_mass();
          add(body, tape,
              allowed + within.log_mass() - divisor + catalog::Law<catalog::Symbolic>::barrier_on_divisor(divisor));
        },
        sized(total_ || even ? 1 : 0));
  }

  /// The derivative of the sum's logarithm is the mean of the terms' own, weighted by their shares.
  template <class At>
  void sum_over_values(Writer& writer, const Tape& tape, const plan::Group& group, const std::vector<Factors>& classes,
                       const At& at) {
    const Value target = at(0).target;
    const auto log_density = [&](const Value& x) {
      const ir::Depends matters = [&](const Value& value) { return tape.varies(value) || value.uses(x); };
      Value sum = 0;
      for (const Factors& factors : classes) {
        const Factor factor = factors.at(at(x));
        sum = sum + (keeps_constants() ? factor.sum(factor.whole_log_density()) : factor.log_density(matters));
      }
      return sum;
    };
    Value first;
    Value count;
    std::tie(first, count) = enumerated_values(context_.graph, group, target);
    const Value log_sum =
        writer.search(Primitive::log_sum_over, {first, count}, 1,
                      [&](Writer /*body*/, const std::vector<Value>& x) { return log_density(x[0]); })[0];
    if (total_) return writer.add_to(*total_, log_sum);
    writer.loop(ir::index(0), count, [&](Writer body, const Value& i) {
      const Value x = body.let(ir::call(Primitive::to_real, {ir::offset(first, i)}));
      const Value ratio = ir::call(Primitive::exp, {log_density(x) - log_sum});
      const Value share = body.let(select(ir::call(Primitive::is_less, {0, ratio}), ratio, 0));  // also for NaN
      for (const Factors& factors : classes) add(body, factors, at(x), share);
    });
  }

  Context& context_;
  std::optional<Value> total_;
};

}  // namespace

void add_hmc_density(Context& context, Writer& writer, const Value& total) { Density(context, total).write(writer); }

void differentiate_hmc_density(Context& context, Writer& writer) { Density(context, std::nullopt).write(writer); }

}  // namespace manychain::lower
