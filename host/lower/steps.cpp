#include "host/lower/steps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/ir/passes.hpp"

namespace manychain::lower {
namespace {

using catalog::Symbolic;
using graph::Term;
using Terms = graph::TermValues<Symbolic>;

/// `write(writer, columns, entry)` writes the step of one form.
template <class Write>
void define_steps(Context& context, const std::string& name, const std::vector<Vertex>& nodes, const Write& write) {
  std::map<int, std::vector<int>> instances;  // by form
  std::vector<int> entries;
  for (const Vertex vertex : nodes) {
    std::vector<int>& list = instances[context.graph.nodes[vertex].form];
    entries.push_back(static_cast<int>(list.size()));
    list.push_back(context.graph.nodes[vertex].instance);
  }
  std::vector<int> forms;
  for (const auto& [form, list] : instances) forms.push_back(form);
  std::vector<int> cases;
  for (const Vertex vertex : nodes) {
    cases.push_back(
        static_cast<int>(std::ranges::lower_bound(forms, context.graph.nodes[vertex].form) - forms.begin()));
  }
  const Value entry_table = ir::table(std::move(entries));
  context.define(name, 2, [&](ir::Writer body, const std::vector<Value>& range) {
    body.loop(range[0], range[1], [&](ir::Writer loop, const Value& step) {
      loop.choose(ir::column(ir::table(std::move(cases)), step), static_cast<int>(forms.size()),
                  [&](ir::Writer writer, int i) {
                    // Bound inside the case, so that nothing is hoisted to where the entry is another form's.
                    const Value entry = forms.size() == 1 ? step : writer.let(ir::column(entry_table, step));
                    write(writer, context.columns(forms[i], instances[forms[i]]), entry);
                  });
    });
  });
}

Value forward_draw(const graph::Form& form, const Terms& terms, const Value& site) {
  std::vector<Value> arguments{ir::call(ir::Type::kOpaque, "c.stream", {site})};
  if (form.is_truncated()) {
    arguments.push_back(form.from != graph::kNone ? terms[form.from] : -kernels::kInfinity);
    arguments.push_back(form.to != graph::kNone ? terms[form.to] : kernels::kInfinity);
  }
  for (const int root : form.roots) arguments.push_back(terms[root]);
  return ir::call(
      ir::Type::kReal,
      fmt::format("draw_{}<{}>", form.is_truncated() ? "truncated" : "checked", form.distribution->type_name),
      std::move(arguments));
}

}  // namespace

void define_values(Context& context, const std::string& name, const std::vector<Vertex>& nodes) {
  define_steps(context, name, nodes, [](ir::Writer& writer, Columns& columns, const Value& entry) {
    const Value memory = writer.memory();
    const auto leaf = [&](const Term& term) {
      return term.kind == Term::Kind::kConstant ? columns.constant(term.column, entry)
                                                : columns.read(term, entry, memory);
    };
    const graph::Form& form = columns.form();
    Terms terms;
    graph::interpret<Symbolic>(form, leaf, terms);
    const Value row = ir::column(columns.own().table, entry);
    store(writer, row,
          form.distribution != nullptr ? forward_draw(form, terms, row) : ir::fold_data(terms[form.roots[0]]));
  });
}

void define_slopes(Context& context, const std::string& name, const std::vector<Vertex>& nodes) {
  define_steps(context, name, nodes, [&](ir::Writer& writer, Columns& columns, const Value& entry) {
    const Value memory = writer.memory();
    ir::Slopes slopes;
    const auto leaf = [&](const Term& term) {
      if (term.kind == Term::Kind::kConstant) return columns.constant(term.column, entry);
      Value value = columns.read(term, entry, memory);
      slopes[value.get()] = columns.read_slope(term, entry, memory);
      return value;
    };
    Terms terms;
    graph::interpret<Symbolic>(columns.form(), leaf, terms);
    store_slope(writer, context, ir::column(columns.own().table, entry),
                ir::slope(terms[columns.form().roots[0]], slopes));
  });
}

}  // namespace manychain::lower
