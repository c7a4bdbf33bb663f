#include "host/compiler/lower/hmc.hpp"

#include "host/compiler/lower/carried.hpp"
#include "host/compiler/lower/hmc_density.hpp"
#include "host/compiler/lower/scale.hpp"
#include "host/compiler/lower/steps.hpp"

namespace manychain::lower {
namespace {

using catalog::Symbolic;
using ir::Writer;

/// One step of HMC: a member with the map from its coordinate, or a stored node.
class Step {
 public:
  /// `numbers` has each member's position among them.
  Step(Context& context, Writer& writer, Columns& columns, const Value& entry, const std::vector<int>& numbers)
      : context_(context), columns_(columns), entry_(entry), tape_(context, writer) {
    const graph::Form& form = columns.form();
    if (form.triangle() != nullptr) return;
    const graph::TermValues<Symbolic> terms =
        graph::interpret(form, [&](const graph::Term& term) { return tape_.read(columns, term, entry); });
    if (form.distribution == nullptr) {
      value_ = ir::fold_data(terms[form.roots[0]]);
      return;
    }
    number_ = ir::column(columns.per_instance([&](Vertex member) { return numbers[member]; }), entry);
    const Value y = tape_.read_row(vector_row(kernels::kCoordinates), vector_row(kernels::kCoordinateSlopes));
    const catalog::Law<Symbolic> law = graph::law_of<Symbolic>(form, terms);
    x_ = tape_.read(columns.own(), entry);
    if (context.hmc().recentred[&form - context.graph.forms.data()]) {
      recentre(law.arguments[0], law.arguments[1], y);
      return;
    }
    const bool bounds_move = tape_.varies(law.lower().value_or(0)) || tape_.varies(law.upper().value_or(0));
    const Scale scale(law, columns.own().logarithms, bounds_move);
    value_ = scale.from_line(y);
    log_jacobian_ = scale.log_jacobian(y) + scale.log_constant();
    coordinate_ = scale.to_line(x_, own_row());
  }

  void enter(Writer& writer) const {
    store(writer, vector_row(kernels::kCoordinates), coordinate_);
    if (!variance_) return;
    writer.run(ir::call(Primitive::tally, {own_tally(layout().tilt(0)), x_}));
    writer.run(ir::call(Primitive::tally, {own_tally(layout().information(0)), *variance_}));
  }

  void place(Writer& writer) const {
    if (columns_.form().triangle() != nullptr) return fill_triangle(writer, columns_, entry_);
    store_carried(writer, own_row(), columns_.own().logarithms, value_);
  }

  [[nodiscard]] const Value& log_jacobian() const { return log_jacobian_; }

  /// Taking a node's adjoints leaves them 0 for the next gradient.
  void propagate(Writer& writer) const {
    if (columns_.form().triangle() != nullptr) return propagate_triangle(writer, columns_, entry_, tape_.adjoints());
    std::vector<ir::Adjoint> seeds{{log_jacobian_, 1}};
    for (int i = 0; i <= columns_.own().logarithms; ++i) {
      const Value amount = writer.let(ir::call(Primitive::take_adjoint, {tape_.adjoints(), ir::offset(own_row(), i)}));
      seeds.push_back({i == 0 ? value_ : i == 1 ? log(value_) : log1m(value_), amount});
    }
    if (columns_.form().distribution != nullptr) store(writer, vector_row(kernels::kCoordinateSlopes), 0);
    tape_.propagate(writer, seeds);
  }

 private:
  /// The coordinate is standard normal for any parents if the children's likelihood is the one that the settings give.
  void recentre(const Value& mean, const Value& precision, const Value& y) {
    const auto setting = [&](int first) { return ir::call(Primitive::setting, {own_tally(first)}, true); };
    const Value information = setting(layout().information(0));
    const Value sd = inverse_root(precision + information);
    variance_ = square(sd);
    const Value centre = mean + (setting(layout().tilt(0)) - information * mean) * *variance_;
    value_ = centre + sd * y;
    log_jacobian_ = log(sd);
    coordinate_ = (x_ - centre) / sd;
  }

  [[nodiscard]] kernels::HmcLayout layout() const { return plan::layout_of(context_.hmc()); }
  [[nodiscard]] Value own_tally(int first) const {
    return ir::offset(number_, sized(context_.layout.hmc_tally + first));
  }
  [[nodiscard]] Value own_row() const { return ir::column(columns_.own().table, entry_); }
  [[nodiscard]] Value vector_row(int vector) const {
    return ir::offset(number_, sized(context_.layout.hmc_row + vector * layout().size));
  }

  Context& context_;
  Columns& columns_;
  Value entry_;
  Tape tape_;
  Value number_;
  Value x_;      // as it is stored
  Value value_;  // as it follows from the coordinate or the operands
  Value log_jacobian_;
  Value coordinate_;               // of `x_`
  std::optional<Value> variance_;  // if it is recentred
};

/// By vertex, the position of each member among them.
std::vector<int> number_members(const Context& context) {
  const std::vector<Vertex>& members = context.hmc().members;
  std::vector<int> numbers(context.graph.size());
  for (int i = 0; i < std::ssize(members); ++i) numbers[members[i]] = i;
  return numbers;
}

/// As kernels::Hmc reads it.
Value describe_hmc(const Context& context) {
  const plan::Hmc& hmc = context.hmc();
  const bool alone = hmc.is_alone() && context.plan.path != kernels::Path::kFromPrior;  // where swaps come between
  const bool is_fitted = context.plan.path == kernels::Path::kFromFitted;
  const int first = plan::layout_of(hmc).first_preconditioned();
  std::vector<int> table{static_cast<int>(hmc.members.size()),
                         hmc.heads,
                         context.layout.hmc_row,
                         context.layout.hmc_tally,
                         alone ? 1 : 0,
                         first,
                         first + hmc.preconditioned,
                         is_fitted ? context.layout.rung_row : 0,
                         is_fitted ? context.layout.rung_tally : 0};
  for (const Vertex member : hmc.members) table.push_back(context.layout.row_of[member]);
  for (const Vertex member : hmc.members) table.push_back(context.layout.logarithms_of(context.graph, member));
  return ir::table(std::move(table));
}

}  // namespace

Value define_hmc(Context& context, const MarginalCode& marginal) {
  const plan::Hmc& hmc = context.hmc();
  const std::vector<int> numbers = number_members(context);
  const auto is_integrable = [&](Vertex step) {
    return context.graph.is_stochastic(step) && numbers[step] >= std::ssize(hmc.members) - hmc.integrable;
  };
  std::vector<Vertex> members;
  std::vector<Vertex> integrable;
  std::vector<Vertex> stored;
  for (const std::vector<Vertex>* steps : {&hmc.steps, &hmc.late_steps}) {
    for (const Vertex step : *steps)
      (is_integrable(step) ? integrable : context.graph.is_stochastic(step) ? members : stored).push_back(step);
  }
  std::vector<Vertex> after_integral = hmc.late_steps;
  std::erase_if(after_integral, is_integrable);
  const Runs early(context, hmc.steps);
  const Runs late(context, hmc.late_steps);
  const Runs late_without_integrable(context, after_integral);
  const Runs of_members(context, members);
  const Runs of_integrable(context, integrable);
  // `write(writer, true)` writes the form in which those are integrated out.
  const auto in_either_form = [&](Writer& writer, const auto& write) {
    writer.choose(integrable.empty() ? ir::index(0) : marginal.integrates(), integrable.empty() ? 1 : 2,
                  [&](Writer body, int form) { write(body, form == 1); });
  };
  const auto each = [&](Writer& writer, const Runs& runs, Runs::Order order, const auto& write) {
    runs.write(writer, order, [&](Writer& body, Columns& columns, const Value& entry) {
      write(Step(context, body, columns, entry, numbers), body);
    });
  };
  using Parameters = std::vector<Value>;
  context.define("hmc_enter", 0, [&](Writer writer, const Parameters&) {
    each(writer, of_members, Runs::kForward, std::mem_fn(&Step::enter));
    marginal.enter(writer);
    in_either_form(writer, [&](Writer& body, bool integrates) {
      if (!integrates) each(body, of_integrable, Runs::kForward, std::mem_fn(&Step::enter));
    });
  });
  context.define("hmc_place", 0, [&](Writer writer, const Parameters&) {
    marginal.preconditioner().load_stand_ins(writer);
    each(writer, early, Runs::kForward, std::mem_fn(&Step::place));
    marginal.preconditioner().place(writer);
    in_either_form(writer, [&](Writer& body, bool integrates) {
      if (integrates) marginal.integral().place(body);
      each(body, integrates ? late_without_integrable : late, Runs::kForward, std::mem_fn(&Step::place));
    });
    marginal.circuit().sum(writer);
  });
  context.define("hmc_log_density", 0, [&](Writer writer, const Parameters&) {
    const Value total = writer.total();
    add_hmc_density(context, writer, total);
    marginal.circuit().add_log_density(writer, total);
    marginal.preconditioner().add_log_jacobian(writer, total);
    const auto add_log_jacobian = [&](const Step& step, Writer& body) { body.add_to(total, step.log_jacobian()); };
    each(writer, of_members, Runs::kForward, add_log_jacobian);
    in_either_form(writer, [&](Writer& body, bool integrates) {
      if (integrates) marginal.integral().add_log_jacobian(body, total);
      if (!integrates) each(body, of_integrable, Runs::kForward, add_log_jacobian);
    });
    store(writer, sized(context.layout.hmc_row + kernels::kLogDensityRow * static_cast<int>(hmc.members.size())),
          writer.read_total(total));
  });
  context.define("hmc_gradient", 0, [&](Writer writer, const Parameters&) {
    differentiate_hmc_density(context, writer);
    marginal.circuit().differentiate(writer);
    in_either_form(writer, [&](Writer& body, bool integrates) {
      each(body, integrates ? late_without_integrable : late, Runs::kBackward, std::mem_fn(&Step::propagate));
      if (integrates) marginal.integral().run(body, Primitive::differentiate_field);
    });
    marginal.preconditioner().run(writer, Primitive::differentiate_field);
    each(writer, early, Runs::kBackward, std::mem_fn(&Step::propagate));
  });
  context.define("hmc_refresh", 0, [&](Writer writer, const Parameters&) {
    each(writer, Runs(context, stored), Runs::kForward, std::mem_fn(&Step::place));
  });
  // It runs if any chain of a batch has gone back, so its count would depend on the batch.
  context.program.procedures.back().counts_work = false;
  return describe_hmc(context);
}

void store_hmc_jacobians(Context& context, Writer& writer, int first_row) {
  const std::vector<Vertex>& members = context.hmc().members;
  const std::vector<int> numbers = number_members(context);
  Runs(context, members).write(writer, Runs::kForward, [&](Writer& body, Columns& columns, const Value& entry) {
    const Value rows = columns.per_instance([&](Vertex member) { return first_row + numbers[member]; });
    store(body, ir::column(rows, entry), Step(context, body, columns, entry, numbers).log_jacobian());
  });
}

}  // namespace manychain::lower
