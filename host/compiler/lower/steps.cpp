#include "host/compiler/lower/steps.hpp"

#include <algorithm>
#include <utility>

#include "host/compiler/ir/passes.hpp"
#include "host/compiler/lower/carried.hpp"
#include "host/compiler/lower/variates.hpp"

namespace manychain::lower {
namespace {

using catalog::Symbolic;
using graph::Term;
using Terms = graph::TermValues<Symbolic>;

/// Some nodes as the instances of their forms.
struct ByForm {
  std::vector<Columns*> forms;
  std::vector<int> cases;    // by node: its position in `forms`
  std::vector<int> entries;  // by node: its entry there
};

ByForm sort_by_form(Context& context, const std::vector<Vertex>& nodes) {
  ByForm sorted;
  std::map<int, std::vector<int>> instances;  // by form
  for (const Vertex vertex : nodes) {
    std::vector<int>& list = instances[context.graph.nodes[vertex].form];
    sorted.entries.push_back(static_cast<int>(list.size()));
    list.push_back(context.graph.nodes[vertex].instance);
  }
  std::map<int, int> case_of;
  for (const auto& [form, list] : instances) {
    case_of[form] = static_cast<int>(sorted.forms.size());
    sorted.forms.push_back(&context.columns(form, list));
  }
  for (const Vertex vertex : nodes) sorted.cases.push_back(case_of[context.graph.nodes[vertex].form]);
  return sorted;
}

/// `write(writer, columns, entry)` writes the step of one form. Unless it `has_all`, a step is not its own entry,
/// and a third parameter says whether the steps may run at once.
template <class Write>
int define_steps(Context& context, const std::string& name, ByForm sorted, bool has_all, const Write& write) {
  const int forms = static_cast<int>(sorted.forms.size());
  const Value cases = ir::table(std::move(sorted.cases));
  const Value entries = ir::table(std::move(sorted.entries));
  return context.define(name, has_all ? 2 : 3, [&](ir::Writer body, const std::vector<Value>& range) {
    body.loop(
        range[0], range[1],
        [&](ir::Writer loop, const Value& step) {
          loop.choose(ir::column(cases, step), forms, [&](ir::Writer writer, int i) {
            // Bound inside the case, so that nothing is hoisted to where the entry is another form's.
            const Value entry = forms == 1 && has_all ? step : writer.let(ir::column(entries, step));
            write(writer, *sorted.forms[i], entry);
          });
        },
        has_all ? ir::index(0) : range[2]);
  });
}

void write_value(Context& context, ir::Writer& writer, Columns& columns, const Value& entry) {
  const graph::Form& form = columns.form();
  if (form.triangle() != nullptr) return fill_triangle(writer, columns, entry);
  const Terms terms = columns.terms(entry, writer.memory());
  const Value row = ir::column(columns.own().table, entry);
  const int logarithms = columns.own().logarithms;
  if (form.distribution == nullptr) return store_carried(writer, row, logarithms, ir::fold_data(terms[form.roots[0]]));
  const Value sites = columns.per_instance([&](Vertex node) { return context.layout.forward_site(node); });
  const Value drawn =
      draw_from(writer, graph::law_of<Symbolic>(form, terms), stream_at(ir::column(sites, entry)), logarithms);
  store_carried(writer, row, logarithms, drawn);
  // A gate fails only at a candidate that is impossible, which its density then says.
  if (context.plan.uses[columns.vertices()[0]] == plan::Use::kActive) return;
  count_failed_draws(writer, context, columns.vertices(), entry, !is_number(drawn));
}

std::vector<int> depths_of_derived(const Context& context) {
  std::vector<int> depths(context.graph.size());
  for (Vertex vertex = 0; vertex < context.graph.size(); ++vertex) {
    if (context.plan.uses[vertex] != plan::Use::kDerived) continue;
    for (const graph::Operand parent : context.graph.parents(vertex)) {
      if (parent >= 0) depths[vertex] = std::max(depths[vertex], depths[parent] + 1);
    }
  }
  return depths;
}

/// `levels` is by step, and ascends. The steps of a wide level run at once, and narrow levels join to run in order.
void run_by_levels(ir::Writer& writer, int steps, const std::vector<int>& levels) {
  constexpr int kWideLevel = 32;
  std::vector<int> cuts{0};
  std::vector<int> are_wide;
  for (auto first = levels.begin(); first != levels.end();) {
    const auto end = std::upper_bound(first, levels.end(), *first);
    const int is_wide = end - std::exchange(first, end) >= kWideLevel ? 1 : 0;
    if (is_wide == 1 || are_wide.empty() || are_wide.back() == 1) {
      are_wide.push_back(is_wide);
      cuts.emplace_back();
    }
    cuts.back() = static_cast<int>(end - levels.begin());
  }
  const Value count = sized(static_cast<int>(are_wide.size()));
  const Value bounds = ir::table(std::move(cuts));
  writer.loop(ir::index(0), count, [&](ir::Writer body, const Value& run) {
    body.run(steps,
             {ir::column(bounds, run), ir::column(bounds, ir::offset(run, 1)), ir::column(ir::table(are_wide), run)});
  });
}

/// Its first row, and the list that it is computed from.
std::vector<Value> triangle_operands(ir::Writer& writer, Columns& columns, const Value& entry) {
  return {ir::column(columns.own().table, entry), columns.read(columns.form().terms[0], entry, writer.memory())};
}

}  // namespace

Runs::Runs(Context& context, const std::vector<Vertex>& nodes, const std::vector<int>& depths) {
  const ByForm sorted = sort_by_form(context, nodes);
  forms_ = sorted.forms;
  std::vector<int> even(forms_.size());
  std::ranges::transform(forms_, even.begin(), &Columns::has_even_lists);
  std::vector<int> cases;
  std::vector<int> begins;
  std::vector<int> ends;
  std::vector<int> independent;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (cases.empty() || cases.back() != sorted.cases[i]) {
      cases.push_back(sorted.cases[i]);
      begins.push_back(sorted.entries[i]);
      ends.push_back(begins.back());
      independent.push_back(even[cases.back()]);
    } else if (depths[nodes[i]] != depths[nodes[i - 1]]) {
      independent.back() = 0;
    }
    ++ends.back();
  }
  independent_ = ir::table(std::move(independent));
  count_ = static_cast<int>(cases.size());
  cases_ = ir::table(std::move(cases));
  begins_ = ir::table(std::move(begins));
  ends_ = ir::table(std::move(ends));
}

void Runs::write(ir::Writer& writer, Order order, const Write& write_step) const {
  if (count_ == 0) return;
  const auto loop = [&](ir::Writer& outer, const Value& begin, const Value& end, const Value& independent,
                        const auto& write_body) {
    outer.loop(
        begin, end,
        [&](ir::Writer body, const Value& i) {
          write_body(body, order == kForward
                               ? i
                               : ir::call(Primitive::subtract_indices, {ir::offset(ir::offset(begin, end), -1), i}));
        },
        independent);
  };
  loop(writer, ir::index(0), sized(count_), ir::index(0), [&](ir::Writer& body, const Value& run) {
    body.choose(ir::column(cases_, run), static_cast<int>(forms_.size()), [&](ir::Writer chosen, int i) {
      loop(chosen, ir::column(begins_, run), ir::column(ends_, run), ir::column(independent_, run),
           [&](ir::Writer& step, const Value& entry) { write_step(step, *forms_[i], entry); });
    });
  });
}

void fill_triangle(ir::Writer& writer, Columns& columns, const Value& entry) {
  writer.run(ir::call(columns.form().triangle()->primitive, triangle_operands(writer, columns, entry)));
}

void propagate_triangle(ir::Writer& writer, Columns& columns, const Value& entry, const Value& adjoints) {
  std::vector<Value> operands = triangle_operands(writer, columns, entry);
  operands.insert(operands.begin(), adjoints);
  writer.run(ir::call(columns.form().triangle()->adjoint, std::move(operands)));
}

int define_values(Context& context, const std::string& name, const std::vector<Vertex>& nodes) {
  return define_steps(context, name, sort_by_form(context, nodes), true,
                      std::bind_front(write_value, std::ref(context)));
}

void write_refresh(Context& context, ir::Writer& writer, std::vector<Vertex> stored) {
  const Graph& graph = context.graph;
  std::vector<int> depths(graph.size());
  for (const Vertex vertex : stored) {
    for (const graph::Operand parent : graph.parents(vertex)) {
      if (parent >= 0) depths[vertex] = std::max(depths[vertex], depths[parent] + 1);
    }
  }
  std::erase_if(stored, [&](Vertex vertex) { return !graph.is_step(vertex); });
  std::ranges::stable_sort(stored, {}, [&](Vertex v) { return std::pair(depths[v], graph.nodes[v].form); });
  Runs(context, stored, depths).write(writer, Runs::kForward, std::bind_front(write_value, std::ref(context)));
}

std::optional<int> define_refresh(Context& context) {
  if (context.refresh) return context.refresh;
  std::vector<Vertex> stored;
  for (Vertex vertex = 0; vertex < context.graph.size(); ++vertex) {
    if (context.plan.uses[vertex] == plan::Use::kActive && !context.graph.is_stochastic(vertex))
      stored.push_back(vertex);
  }
  if (std::ranges::none_of(stored, [&](Vertex vertex) { return context.graph.is_step(vertex); })) return std::nullopt;
  return context.refresh = context.define("refresh_all", 0, [&](ir::Writer writer, const std::vector<Value>&) {
    write_refresh(context, writer, std::move(stored));
  });
}

void run_derived(Context& context, ir::Writer& writer) {
  const Graph& graph = context.graph;
  std::vector<Vertex> nodes;
  for (Vertex node = 0; node < graph.size(); ++node) {
    const plan::Use use = context.plan.uses[node];
    const bool has_code = use == plan::Use::kDerived || (use == plan::Use::kUnused && serves_any_monitor(graph));
    if (has_code && graph.is_step(node) && !plan::lacks_forward_draw(graph.form(node))) nodes.push_back(node);
  }
  if (nodes.empty()) return;
  const ByForm all = sort_by_form(context, nodes);
  const std::vector<int> depths = depths_of_derived(context);
  std::vector<int> order;
  for (int i = 0; i < std::ssize(nodes); ++i) {
    if (context.plan.uses[nodes[i]] == plan::Use::kDerived) order.push_back(i);
  }
  std::ranges::stable_sort(order, {}, [&](int i) { return std::pair(depths[nodes[i]], all.cases[i]); });
  ByForm wanted{all.forms, {}, {}};
  std::vector<int> levels;
  for (const int i : order) {
    wanted.cases.push_back(all.cases[i]);
    wanted.entries.push_back(all.entries[i]);
    levels.push_back(depths[nodes[i]]);
  }
  const int steps = define_steps(context, "derived_values", std::move(wanted), false,
                                 std::bind_front(write_value, std::ref(context)));
  run_by_levels(writer, steps, levels);
}

int define_slopes(Context& context, const std::string& name, const std::vector<Vertex>& nodes, bool in_reciprocal) {
  return define_steps(context, name, sort_by_form(context, nodes), true,
                      [&](ir::Writer& writer, Columns& columns, const Value& entry) {
                        const Value memory = writer.memory();
                        ir::ValueMap slopes;
                        const auto leaf = [&](const Term& term) {
                          if (term.kind == Term::Kind::kConstant) return columns.constant(term.column, entry);
                          Value value = columns.read(term, entry, memory);
                          slopes[ir::plain(value)] = columns.read_slope(term, entry, memory);
                          return value;
                        };
                        const Terms terms = graph::interpret(columns.form(), leaf);
                        store_slope(writer, context, ir::column(columns.own().table, entry),
                                    ir::slope(terms[columns.form().roots[0]], slopes, in_reciprocal));
                      });
}

}  // namespace manychain::lower
