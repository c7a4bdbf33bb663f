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
  forms.reserve(instances.size());
  for (const auto& [form, list] : instances) forms.push_back(form);
  std::vector<int> cases;
  cases.reserve(nodes.size());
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

Runs::Runs(Context& context, const std::vector<Vertex>& nodes) {
  std::map<int, std::vector<int>> instances;  // by form
  std::vector<int> cases;
  std::vector<int> begins;
  std::vector<int> ends;
  std::vector<int> independent;
  const std::vector<int>& depths = context.flow().depths;
  int depth = 0;
  for (const Vertex vertex : nodes) {
    const graph::Node& node = context.graph.nodes[vertex];
    std::vector<int>& list = instances[node.form];
    if (cases.empty() || cases.back() != node.form) {
      cases.push_back(node.form);
      begins.push_back(static_cast<int>(list.size()));
      ends.push_back(begins.back());
      independent.push_back(1);
      depth = depths[vertex];
    }
    if (depths[vertex] != depth) independent.back() = 0;
    list.push_back(node.instance);
    ++ends.back();
  }
  std::map<int, int> case_of;
  for (const auto& [form, list] : instances) {
    case_of[form] = static_cast<int>(forms_.size());
    forms_.push_back(&context.columns(form, list));
  }
  for (int& form : cases) form = case_of[form];
  std::vector<int> even(forms_.size());
  std::ranges::transform(forms_, even.begin(), &Columns::has_even_lists);
  for (std::size_t run = 0; run < cases.size(); ++run) independent[run] = std::min(independent[run], even[cases[run]]);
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
          write_body(body, order == kForward ? i : ir::opaque(ir::Type::kIndex, "{} + {} - 1 - {}", {begin, end, i}));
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
