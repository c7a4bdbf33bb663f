#include "host/compiler/lower/ladder.hpp"

#include <algorithm>
#include <numeric>

#include "host/compiler/lower/carried.hpp"
#include "host/compiler/lower/gibbs.hpp"
#include "host/compiler/lower/scale.hpp"
#include "host/compiler/lower/steps.hpp"
#include "host/compiler/lower/variates.hpp"
#include "host/compiler/plan/tempering.hpp"

namespace manychain::lower {
namespace {

using kernels::RungLayout;

Value rung_setting(const Context& context, RungLayout::Setting setting) {
  return sized(context.layout.rung_tally + setting);
}

Value read_row(const Value& memory, int row) { return ir::after(memory, ir::call(Primitive::load, {sized(row)})); }

Value power(const Context& context) {
  return ir::call(Primitive::setting, {rung_setting(context, RungLayout::kPower)}, true);
}

/// A draw at which the prior's own density has left the range of a double gets no weight.
int define_prior_draw(Context& context, const RungCode& code) {
  std::vector<Vertex> steps;
  for (Vertex vertex = 0; vertex < context.graph.size(); ++vertex) {
    if (context.plan.uses[vertex] == plan::Use::kActive && context.graph.is_step(vertex) &&
        !context.graph.is_observed(vertex))
      steps.push_back(vertex);
  }
  const int draw = steps.empty() ? graph::kNone : define_values(context, "prior_values", steps);
  return context.define("draw_prior", 0, [&](ir::Writer writer, const std::vector<Value>&) {
    if (!steps.empty()) writer.run(draw, {ir::index(0), sized(static_cast<int>(steps.size()))});
    writer.run(code.log_likelihood, {});
    writer.run(code.log_prior, {});
    const Value memory = writer.memory();
    const int row = context.layout.rung_row + RungLayout::kLogRatio;
    store(writer, sized(row),
          select(kernels::is_finite(read_row(memory, context.layout.log_density_row)), read_row(memory, row),
                 -kernels::kInfinity));
  });
}

/// A slice update of each unknown that is not summed out.
int define_unsummed_updates(Context& context, const RungCode& code) {
  const plan::Layout& layout = context.layout;
  const std::vector<Vertex>& unsummed = context.plan.unsummed;
  const std::optional<int> refresh = define_refresh(context);
  const auto update = [&](ir::Writer& writer, Columns& columns, const Value& entry) {
    const Value memory = writer.memory();
    const auto terms = columns.terms(entry, memory);
    const OperandColumn& own = columns.own();
    const Scale scale(graph::law_of<catalog::Symbolic>(columns.form(), terms), own.logarithms);
    const Value row = ir::column(own.table, entry);
    const auto place = [&](ir::Writer& body, const Value& y) {
      store_carried(body, row, own.logarithms, scale.from_line(y));
      if (refresh) body.run(*refresh, {});
    };
    const Value width = ir::column(columns.per_instance([&](Vertex node) {
      return layout.unsummed_tally + static_cast<int>(std::ranges::lower_bound(unsummed, node) - unsummed.begin());
    }),
                                   entry);
    const Value tuner = ir::call(Primitive::tuner_of,
                                 {width, mishap_tally(context, columns.vertices(), entry, plan::kInvalidProposals)});
    const auto log_density = [&](ir::Writer body, const std::vector<Value>& y) {
      place(body, y[0]);
      body.run(code.log_prior, {});
      body.run(code.log_likelihood, {});
      const Value now = body.memory();
      return without_poles(read_row(now, layout.log_density_row) + scale.log_jacobian(y[0]) +
                           power(context) * read_row(now, layout.rung_row + RungLayout::kLogRatio));
    };
    place(writer, writer.search(Primitive::slice, {stream_at(row), tuner, scale.to_line(own.read(entry, memory), row)},
                                1, log_density)[0]);
  };
  std::vector<int> depths(context.graph.size());
  std::iota(depths.begin(), depths.end(), 0);  // so that no two run at once
  return context.define("update_unsummed", 0, [&](ir::Writer writer, const std::vector<Value>&) {
    Runs(context, unsummed, depths).write(writer, Runs::kForward, update);
  });
}

}  // namespace

std::optional<Value> power_of(const Context& context, const graph::Form& form) {
  return context.plan.tempers_updates() && plan::is_likelihood(form) ? std::optional(power(context)) : std::nullopt;
}

Value is_cold(const Context& context) {
  if (!context.plan.tempers_updates()) return ir::index(1);
  return ir::call(Primitive::is_set, {rung_setting(context, RungLayout::kIsCold)});
}

void define_ladder_sweep(Context& context, const MarginalCode& marginal, const RungCode& code) {
  const bool can_draw = plan::find_undrawable(context.graph, context.plan) == graph::kNone;
  const int draw = can_draw ? define_prior_draw(context, code) : graph::kNone;
  const bool keeps_sums = !context.plan.unsummed.empty();
  const int hot_update = keeps_sums ? define_unsummed_updates(context, code) : code.update;
  // Reading a setting is pure within a procedure, so none may see two rungs.
  const int rung = context.define("advance_rung", 0, [&](ir::Writer writer, const std::vector<Value>&) {
    const Value moves = ir::call(Primitive::is_set, {rung_setting(context, RungLayout::kPower)});
    writer.loop(ir::index(0), moves, [&](ir::Writer body, const Value&) {
      body.choose(ir::call(Primitive::is_set, {rung_setting(context, RungLayout::kIsCold)}), keeps_sums ? 2 : 1,
                  [&](ir::Writer branch, int is_cold) { branch.run(is_cold == 1 ? code.update : hot_update, {}); });
      body.run(code.log_likelihood, {});
    });
    if (can_draw) writer.loop(moves, ir::index(1), [&](ir::Writer body, const Value&) { body.run(draw, {}); });
  });
  const plan::Layout& layout = context.layout;
  const Value table = ir::table(std::vector{layout.rung_row, layout.rung_tally, layout.sampled_rows});
  context.define("sweep", 0, [&](ir::Writer writer, const std::vector<Value>&) {
    const Value rungs = writer.let(ir::call(Primitive::count_rungs, {table}));
    writer.loop(ir::index(0), rungs, [&](ir::Writer body, const Value&) {
      body.run(rung, {});
      body.run(ir::call(Primitive::climb_rungs, {table, ir::index(1)}));
    });
    writer.run(ir::call(Primitive::climb_rungs, {table, ir::call(Primitive::subtract_indices, {ir::index(0), rungs})}));
    writer.run(ir::call(Primitive::swap_rungs, {table}));
    // The states that have come from a hot rung are stale.
    constexpr int kTurnAfterJumps = 2;
    if (keeps_sums) marginal.draw(writer, ir::index(1), ir::index(0), ir::index(kTurnAfterJumps));
  });
}

Value move_tempered_count(ir::Writer& writer, const Target& target) {
  const plan::Layout& layout = target.context.layout;
  std::vector<int> sites = target.nodes(0);
  for (int& site : sites) site = layout.forward_site(site);
  const Value prior_stream = stream_at(ir::column(ir::table(std::move(sites)), target.now.target));
  const Value uniforms = stream_at(ir::offset(target.now.target, sized(layout.first_sites[target.id])));
  Value count = target.now.members[0];
  // A proposal holds the child to the power of its own number.
  for (const int held : {0, 1}) {
    const Value proposed =
        writer.let(held == 0 ? draw_from(writer, target.prior().law, prior_stream, 0) : draw_thinned(writer, target));
    Value log_odds = 0;
    Value possible = kernels::is_finite(proposed);
    for (const Factors& factors : target.classes) {
      if (factors.own() == 0) continue;
      const auto child_at = [&](const Value& x) {
        return factors.at({target.now.target, {x}, target.now.memory, target.now.memory});
      };
      const auto log_density = [](const Factor& child) { return child.sum(child.working_log_density()); };
      const Factor child = child_at(proposed);
      const Value before = writer.let(log_density(child_at(count)));
      const Value change = writer.let(log_density(child)) - before;
      possible = possible && kernels::is_finite(change);
      log_odds = log_odds + (child.power.value_or(1) - held) * change;
    }
    const Value uniform = writer.let(ir::call(Primitive::uniform_at, {uniforms, ir::index(held)}));
    count = writer.let(select(possible && log(uniform) < log_odds, proposed, count));
  }
  return count;
}

}  // namespace manychain::lower
