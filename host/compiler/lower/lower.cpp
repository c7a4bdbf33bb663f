#include "host/compiler/lower/lower.hpp"

#include <algorithm>

#include "host/compiler/lower/factors.hpp"
#include "host/compiler/lower/hmc.hpp"
#include "host/compiler/lower/jumps.hpp"
#include "host/compiler/lower/ladder.hpp"
#include "host/compiler/lower/steps.hpp"
#include "host/compiler/lower/updates.hpp"
#include "host/compiler/plan/marginal.hpp"
#include "host/compiler/plan/tempering.hpp"

namespace manychain::lower {
namespace {

using graph::Monitor;
using ir::Writer;
using Parameters = std::vector<Value>;

/// `update(writer, group, begin, count)` writes the update of some targets.
template <class Update>
void write_random_scan(Writer& writer, const plan::Plan& plan, const Update& update) {
  std::vector<int> groups;
  std::vector<int> targets;
  for (int group = 0; group < std::ssize(plan.groups); ++group) {
    for (int target = 0; target < plan.groups[group].targets(); ++target) {
      groups.push_back(group);
      targets.push_back(target);
    }
  }
  const Value count = sized(static_cast<int>(groups.size()));
  writer.loop(ir::index(0), count, [&](Writer body, const Value& turn) {
    const Value chosen = ir::call(Primitive::shuffled, {count, turn});
    const Value target = ir::column(ir::table(std::move(targets)), chosen);
    body.choose(ir::column(ir::table(std::move(groups)), chosen), static_cast<int>(plan.groups.size()),
                [&](Writer step, int group) { update(step, group, target, ir::index(1)); });
  });
}

/// `due` is 1 if the nodes that HMC moves are to have their own updates too, and `drawn` if the circuit has drawn its
/// nodes.
void write_updates(Writer& writer, const plan::Plan& plan, const std::vector<int>& updates, const Value& due,
                   const Value& drawn) {
  using Part = plan::Hmc::Part;
  const auto part = [&](int group) { return plan.hmc ? plan.hmc->parts[group] : Part::kApart; };
  const auto update = [&](Writer& body, int group, const Value& begin, const Value& count) {
    if (updates[group] == graph::kNone) return;
    const Value share = is_drawn_by_circuit(plan, plan.groups[group])
                            ? ir::call(Primitive::subtract_indices, {ir::index(1), drawn})
                        : plan.hmc && plan.hmc->yields(group) ? due
                                                              : ir::index(1);
    const Value wanted = share.is(1.0) ? count : ir::call(Primitive::multiply_indices, {count, share});
    body.run(updates[group], {begin, ir::offset(begin, wanted)});
  };
  if (plan.scan == Scan::kRandom && !updates.empty()) return write_random_scan(writer, plan, update);
  // A trajectory leaves the nodes that it summed out stale, so they are drawn before anything reads them.
  for (const bool summed : {true, false}) {
    for (int group = 0; group < std::ssize(updates); ++group) {
      if ((part(group) == Part::kSummed) != summed) continue;
      const Value targets = sized(plan.groups[group].targets());
      if (!plan.groups[group].is_extra()) {
        update(writer, group, ir::index(0), targets);
        continue;
      }
      const auto cut = [&](int next) {
        return ir::call(Primitive::first_of_turn, {targets, sized(plan.groups[group].turns), ir::index(next)});
      };
      update(writer, group, cut(0), ir::call(Primitive::subtract_indices, {cut(1), cut(0)}));
    }
  }
}

/// The sum of `total(factor)` over the active stochastic nodes that `wanted` accepts, taken form by form.
template <class Wanted, class Total>
Value sum_over_forms(Context& context, const Value& memory, const Wanted& wanted, const Total& total,
                     const std::vector<bool>& left_out = {}) {
  Value sum = 0;
  for (int id = 0; id < std::ssize(context.graph.forms); ++id) {
    const graph::Form& form = context.graph.forms[id];
    if (form.distribution == nullptr || !wanted(form)) continue;
    std::vector<int> instances;
    for (int instance = 0; instance < std::ssize(form.vertices); ++instance) {
      const Vertex node = form.vertices[instance];
      if (context.plan.uses[node] == plan::Use::kActive && (left_out.empty() || !left_out[node]))
        instances.push_back(instance);
    }
    if (instances.empty()) continue;
    const plan::FactorClass all = whole_class(context.graph, id, instances);
    sum = sum + total(Factors(context, all).at({ir::index(0), {}, memory, memory}));
  }
  return sum;
}

/// With all its constants. The prior of a sum's eliminated term weighs a draw, but is no part of the deviance.
Value log_likelihood(Context& context, const Value& memory, bool with_eliminated) {
  return sum_over_forms(
      context, memory,
      [&](const graph::Form& form) { return form.observed != graph::kNone && (with_eliminated || !form.eliminated); },
      [](const Factor& factor) { return factor.sum(factor.whole_log_density()); });
}

int define_weigh(Context& context) {
  return context.define("weigh", 0, [&](Writer writer, const Parameters&) {
    Value log_weight = log_likelihood(context, writer.memory(), true);
    if (context.plan.method == Method::kRejection)
      log_weight = writer.let(ir::call(Primitive::accept_or_reject, {log_weight}));
    store(writer, sized(context.layout.log_density_row), log_weight);
  });
}

void define_derive(Context& context, const MarginalCode& marginal, const std::vector<Monitor>& monitors) {
  const bool wants_deviance = std::ranges::count(monitors, Monitor::Kind::kDeviance, &Monitor::kind) > 0;
  const int deviance = context.define("deviance", 0, [&](Writer writer, const Parameters&) {
    if (!wants_deviance && !serves_any_monitor(context.graph)) return;
    store(writer, sized(context.layout.deviance_row), -2 * log_likelihood(context, writer.memory(), false));
  });
  context.define("derive", 0, [&](Writer writer, const Parameters&) {
    run_derived(context, writer);
    std::vector<Vertex> components;
    for (const Monitor& monitor : monitors) {
      if (monitor.kind == Monitor::Kind::kComponent) components.push_back(monitor.vertex);
    }
    marginal.store_components(writer, components);
    writer.loop(ir::index(0), sized(wants_deviance ? 1 : 0),
                [&](Writer body, const Value&) { body.run(deviance, {}); });
    if (!context.plan.hmc) return;
    writer.run(ir::call(Primitive::tally_work, {sized(context.layout.hmc_tally + kernels::HmcLayout::kWorkTally)}));
  });
}

Value log_joint(Context& context, const Value& memory, const std::vector<bool>& left_out = {}) {
  return sum_over_forms(
      context, memory, [](const graph::Form&) { return true; },
      [&](const Factor& factor) { return factor.log_density_since(memory); }, left_out);
}

int define_log_density(Context& context) {
  return context.define("log_density", 0, [&](Writer writer, const Parameters&) {
    store(writer, sized(context.layout.log_density_row), log_joint(context, writer.memory()));
  });
}

int define_marginal_density(Context& context, const MarginalCode& marginal) {
  return context.define("marginal_density", 0, [&](Writer writer, const Parameters&) {
    const Value total = writer.total();
    marginal.add_log_density(writer, total);
    writer.add_to(total, log_joint(context, writer.memory(), context.plan.marginal->is_replaced));
    store(writer, sized(context.layout.marginal_density_row), writer.read_total(total));
  });
}

/// `log_density` is the procedure that jumps use. The sums know no power, so updates that take one are of single nodes.
int define_updates(Context& context, const std::string& name, const MarginalCode& marginal, int log_density) {
  const plan::Plan& plan = context.plan;
  std::vector<int> updates(plan.groups.size(), graph::kNone);
  for (int group = 0; group < std::ssize(updates); ++group) {
    if (has_own_update(plan, plan.groups[group])) updates[group] = define_update(context, group);
  }
  const Value hmc = plan.hmc ? define_hmc(context, marginal) : 0;
  const bool has_draws = plan.marginal->has_draws();
  std::optional<JumpCode> jumps;
  if (plan.jumps && has_draws) {
    jumps.emplace(context, *plan.jumps, define_marginal_density(context, marginal),
                  context.layout.marginal_density_row);
  } else if (plan.jumps) {
    jumps.emplace(context, *plan.jumps, log_density, context.layout.log_density_row);
  }
  return context.define(name, 0, [&](Writer writer, const Parameters&) {
    marginal.save(writer);
    // Only after a sweep with the members' own updates does HMC take its gradient again, so jumps wait for those.
    const Value due = plan.hmc ? writer.let(ir::call(Primitive::sweep_hmc, {hmc})) : ir::index(1);
    const Value has_moved =
        plan.hmc ? ir::call(Primitive::is_set, {sized(context.layout.hmc_tally + kernels::HmcLayout::kMoving)})
                 : is_cold(context);
    const Value drawn = plan.always_draws ? is_cold(context) : has_moved;
    const Value integrated =
        plan.hmc ? ir::call(Primitive::multiply_indices, {has_moved, marginal.integrates()}) : has_moved;
    if (jumps && has_draws) {
      // A second pass draws after a jump, since a GPU would compile a second call all over again.
      const Value jumping = jumps->are_due(due);
      writer.loop(ir::index(0), ir::offset(jumping, 1), [&](Writer pass, const Value& number) {
        const auto or_second = [&](const Value& first) {
          return ir::column(ir::table(std::vector{0, 1, 1}), ir::offset(first, number));
        };
        marginal.draw(pass, or_second(drawn), or_second(integrated), number);
        pass.loop(number, ir::index(1), [&](Writer body, const Value&) {
          write_updates(body, plan, updates, due, drawn);
          body.loop(ir::index(0), jumping, [&](Writer before, const Value&) { marginal.save(before); });
          jumps->move(body, due);
        });
      });
    } else {
      marginal.draw(writer, drawn, integrated);
      write_updates(writer, plan, updates, due, drawn);
      if (jumps) jumps->move(writer, due);
    }
    if (jumps) jumps->survey(writer);
  });
}

void define_sweep(Context& context, const MarginalCode& marginal, int log_density) {
  const bool has_ladder = context.plan.path == kernels::Path::kFromPrior;
  const int updates = define_updates(context, has_ladder ? "update_rung" : "sweep", marginal, log_density);
  if (!has_ladder) return;
  const bool keeps_sums = !context.plan.unsummed.empty();
  const std::vector<bool> left_out = keeps_sums ? context.plan.marginal->is_replaced : std::vector<bool>{};
  const auto define_sum = [&](const std::string& name, bool of_likelihood, int row) {
    return context.define(name, 0, [&](Writer writer, const Parameters&) {
      const Value total = writer.total();
      if (keeps_sums && of_likelihood) marginal.add_log_density(writer, total);
      const auto is_wanted = [&](const graph::Form& form) { return plan::is_likelihood(form) == of_likelihood; };
      const auto whole = [](const Factor& factor) { return factor.sum(ir::fold_data(factor.whole_log_density())); };
      writer.add_to(total, sum_over_forms(context, writer.memory(), is_wanted, whole, left_out));
      store(writer, sized(row), writer.read_total(total));
    });
  };
  const int log_prior = define_sum("log_prior", false, context.layout.log_density_row);
  define_ladder_sweep(context, marginal,
                      {updates, log_prior,
                       define_sum("log_likelihood", true, context.layout.rung_row + kernels::RungLayout::kLogRatio)});
}

std::vector<Value> fixed_tables(const Context& context, const std::vector<Monitor>& monitors) {
  std::vector<double> constants = context.constants;
  std::vector<int> watched;
  int component_row = context.layout.component_row;
  for (const Monitor& monitor : monitors) {
    if (monitor.kind == Monitor::Kind::kConstant) {
      watched.push_back(~static_cast<int>(constants.size()));
      constants.push_back(monitor.constant);
    } else if (monitor.kind == Monitor::Kind::kVertex) {
      const bool takes_log =
          monitor.prefers_logarithm && context.layout.logarithms_of(context.graph, monitor.vertex) == 1;
      watched.push_back(context.layout.row_of[monitor.vertex] + (takes_log ? 1 : 0));
    } else {
      watched.push_back(monitor.kind == Monitor::Kind::kComponent ? component_row++ : context.layout.deviance_row);
    }
  }
  watched.push_back(context.layout.log_density_row);
  return {ir::table(std::move(constants)), ir::table(std::move(watched))};
}

}  // namespace

ir::Program lower(const Graph& graph, const plan::Plan& plan, const plan::Layout& layout,
                  const std::vector<Monitor>& monitors) {
  Context context(graph, plan, layout);
  const MarginalCode marginal(context);
  define_sweep(context, marginal, plan.method == Method::kMcmc ? define_log_density(context) : define_weigh(context));
  define_derive(context, marginal, monitors);
  context.program.fixed_tables = fixed_tables(context, monitors);
  return std::move(context.program);
}

}  // namespace manychain::lower
