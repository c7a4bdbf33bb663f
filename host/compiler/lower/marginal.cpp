#include "host/compiler/lower/marginal.hpp"

#include "host/compiler/lower/steps.hpp"

namespace manychain::lower {
namespace {

/// Computes the stored nodes that those vertices need, apart from those that every update keeps current.
void refresh_inputs(Context& context, ir::Writer& writer, std::span<const Vertex> inputs) {
  std::vector<Vertex> stored = marginalise::stored_ancestors(context.graph, inputs);
  std::erase_if(stored, [&](Vertex vertex) { return context.plan.uses[vertex] == plan::Use::kActive; });
  write_refresh(context, writer, std::move(stored));
}

}  // namespace

template <class Write>
int MarginalCode::define_after_inputs(const std::string& name, std::span<const Vertex> inputs, const Write& write) {
  return context_.define(name, 0, [&](ir::Writer writer, const std::vector<Value>&) {
    refresh_inputs(context_, writer, inputs);
    write(writer);
  });
}

MarginalCode::MarginalCode(Context& context)
    : context_(context),
      marginal_(*context.plan.marginal),
      circuit_(context),
      integral_(context, marginal_.integral, context.layout.integral_row, graph::kNone),
      preconditioner_(context, marginal_.preconditioner, context.layout.preconditioner_row,
                      context.plan.hmc ? plan::layout_of(context.hmc()).first_preconditioned() : graph::kNone) {
  if (marginal_.has_draws()) refresh_ = define_refresh(context);
  if (!marginal_.circuit.copies.empty())
    sum_ = define_after_inputs("sum_out", marginal_.circuit.terms, [&](ir::Writer& writer) { circuit_.sum(writer); });
  if (marginal_.integral.size() > 0) {
    factorise_ = define_after_inputs("integrate_out", marginal_.integral.inputs(),
                                     [&](ir::Writer& writer) { integral_.run(writer, Primitive::factorise_field); });
  }
  if (!marginal_.counts.empty()) define_count_draws();
}

void MarginalCode::enter(ir::Writer& writer) const {
  if (marginal_.preconditioner.size() == 0) return;
  std::vector<Vertex> wanted = marginal_.preconditioner.inputs();
  for (const marginalise::Field::StandIn& own : marginal_.preconditioner.stand_ins)
    wanted.insert(wanted.end(), {own.predictor, own.child});
  preconditioner_.load_stand_ins(writer);
  refresh_inputs(context_, writer, wanted);
  preconditioner_.survey_children(writer);
  preconditioner_.run(writer, Primitive::factorise_field);
  preconditioner_.run(writer, Primitive::enter_field);
}

Value MarginalCode::integrates() const {
  return ir::call(Primitive::is_set, {sized(context_.layout.hmc_tally + kernels::HmcLayout::kResting)});
}

void MarginalCode::define_count_draws() {
  const Graph& graph = context_.graph;
  std::vector<Vertex> steps = marginalise::stored_ancestors(graph, marginal_.count_draws);
  std::ranges::copy_if(marginal_.count_draws, std::back_inserter(steps),
                       [&](Vertex v) { return graph.is_stochastic(v); });
  std::erase_if(steps, [&](Vertex vertex) { return !graph.is_step(vertex); });
  std::ranges::sort(steps);
  std::vector<Vertex> values;
  std::vector<int> rows;
  for (const marginalise::Marginal::Count& count : marginal_.counts) {
    values.push_back(count.value);
    rows.push_back(context_.layout.row_of[count.node]);
  }
  const int unseen = define_values(context_, "unseen_counts", steps);
  draw_counts_ = context_.define("draw_counts", 0, [&](ir::Writer writer, const std::vector<Value>&) {
    writer.run(unseen, {ir::index(0), sized(static_cast<int>(steps.size()))});
    const Value memory = writer.memory();
    const auto copy = [&](ir::Writer body, const Value& i) {
      store(body, ir::column(ir::table(rows), i), context_.operand_column(values).read(i, memory));
    };
    writer.loop(ir::index(0), sized(static_cast<int>(rows.size())), copy, sized(1));
  });
}

void MarginalCode::draw(ir::Writer& writer, const Value& discrete, const Value& field) const {
  const auto if_set = [&](const Value& wanted, const auto& write) {
    writer.loop(ir::index(0), wanted, [&](ir::Writer body, const Value&) { write(body); });
  };
  if (sum_) {
    if_set(discrete, [&](ir::Writer& body) {
      body.run(*sum_, {});
      circuit_.draw(body);
      if (draw_counts_) body.run(*draw_counts_, {});
    });
  }
  if (factorise_) {
    if_set(field, [&](ir::Writer& body) {
      body.run(*factorise_, {});
      integral_.run(body, Primitive::draw_field);
    });
  }
  if (refresh_) if_set(sum_ ? discrete : field, [&](ir::Writer& body) { body.run(*refresh_, {}); });
}

void MarginalCode::draw(ir::Writer& writer, const Value& discrete, const Value& field, const Value& turn) const {
  writer.run(ir::call(Primitive::shift_seed, {turn}));
  draw(writer, discrete, field);
  writer.run(ir::call(Primitive::shift_seed, {ir::call(Primitive::subtract_indices, {ir::index(0), turn})}));
}

void MarginalCode::add_log_density(ir::Writer& writer, const Value& total) const {
  if (sum_) writer.run(*sum_, {});
  circuit_.add_log_density(writer, total);
  if (!factorise_) return;
  writer.run(*factorise_, {});
  integral_.run(writer, Primitive::place_field);
  integral_.add_log_jacobian(writer, total);
  if (refresh_) writer.run(*refresh_, {});
}

void MarginalCode::store_components(ir::Writer& writer, const std::vector<Vertex>& first_factors) const {
  if (!sum_ || first_factors.empty()) return;
  writer.run(*sum_, {});
  circuit_.store_components(writer, first_factors);
}

}  // namespace manychain::lower
