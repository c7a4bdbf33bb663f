#include "host/compiler/lower/circuit.hpp"

#include <algorithm>
#include <boost/range/adaptor/reversed.hpp>
#include <numeric>
#include <tuple>

#include "host/compiler/lower/factors.hpp"
#include "host/compiler/lower/table_with_header.hpp"
#include "kernels/marginal/tables.hpp"

namespace manychain::lower {
namespace {

using kernels::CircuitTable;
using marginalise::Circuit;

class CircuitTabulator {
 public:
  CircuitTabulator(const Circuit& circuit, const plan::Layout& layout)
      : circuit_(circuit), layout_(layout), weights_(static_cast<int>(circuit.weights.size())) {}

  Value tabulate() {
    table_.set(CircuitTable::kTotalRow, layout_.circuit_row);
    table_.set(CircuitTable::kLevels, static_cast<double>(circuit_.level_ends.size()) - 1);
    table_.set(CircuitTable::kTerms, static_cast<double>(circuit_.terms.size()));
    table_.set(CircuitTable::kFirstSite, layout_.circuit_site);
    table_.set(CircuitTable::kForwardWork, circuit_.forward_work());
    table_.set(CircuitTable::kBackwardWork, circuit_.backward_work());
    table_.set(CircuitTable::kDrawWork, circuit_.draw_work());
    table_.add_part(CircuitTable::kLevelEnds, circuit_.level_ends);
    add_inputs();
    add_uses();
    add_copies();
    return table_.finish();
  }

 private:
  [[nodiscard]] int row_of(int node) const { return layout_.circuit_node_row(node); }

  void add_inputs() {
    std::vector<int> begins{0};
    std::vector<int> inputs;
    for (int node = 0; node < circuit_.nodes(); ++node) {
      if (node < weights_) {
        for (const auto& [term, power] : circuit_.weights[node].powers)
          inputs.insert(inputs.end(), {layout_.row_of[term], power});
      } else {
        for (const auto& [left, right, label] : circuit_.edges_of(node))
          inputs.insert(inputs.end(), {row_of(left), row_of(right), label});
      }
      begins.push_back(static_cast<int>(inputs.size()));
    }
    table_.add_part(CircuitTable::kInputBegins, begins);
    table_.add_part(CircuitTable::kInputs, inputs);
  }

  /// Calls `visit(node or term, first word, second word)`. No derivative is needed of what reads no term.
  template <class Visit>
  void for_each_use(const Visit& visit) const {
    std::vector<bool> varies(circuit_.nodes());
    for (int node = 0; node < weights_; ++node) {
      for (const auto& [term, power] : circuit_.weights[node].powers) {
        varies[node] = true;
        const auto number = std::ranges::lower_bound(circuit_.terms, term) - circuit_.terms.begin();
        visit(circuit_.nodes() + static_cast<int>(number), row_of(node), power);
      }
    }
    for (int node = weights_; node < circuit_.nodes(); ++node) {
      for (const auto& [left, right, label] : circuit_.edges_of(node)) {
        if (varies[left]) visit(left, row_of(node), row_of(right));
        if (varies[right]) visit(right, row_of(node), row_of(left));
        varies[node] = varies[node] || varies[left] || varies[right];
      }
    }
  }

  void add_uses() {
    std::vector<int> begins(circuit_.nodes() + circuit_.terms.size() + 1);
    for_each_use([&](int used, int /*first*/, int /*second*/) { begins[used + 1] += 2; });
    std::partial_sum(begins.begin(), begins.end(), begins.begin());
    table_.add_part(CircuitTable::kUseBegins, begins);
    std::vector<int> uses(begins.back());
    for_each_use([&](int used, int first, int second) {
      uses[begins[used]++] = first;
      uses[begins[used]++] = second;
    });
    table_.add_part(CircuitTable::kUses, uses);
    std::vector<int> rows(circuit_.terms.size());
    std::ranges::transform(circuit_.terms, rows.begin(), [&](Vertex term) { return layout_.row_of[term]; });
    table_.add_part(CircuitTable::kTermRows, rows);
  }

  void add_copies() {
    std::vector<int> layers;
    std::vector<int> first_layers;
    for (const marginalise::Pattern& pattern : circuit_.patterns) {
      first_layers.push_back(static_cast<int>(layers.size()) / CircuitTable::kWordsOfLayer);
      const auto from_root = [&](int layer) {
        return layer < 0 ? layer : static_cast<int>(pattern.layers.size()) - 1 - layer;
      };
      for (const auto& layer : boost::adaptors::reverse(pattern.layers))
        layers.insert(layers.end(), {from_root(layer.left), from_root(layer.right)});
    }
    std::vector<int> multiplicities(circuit_.nodes());
    std::vector<int> roots;
    std::vector<int> words;
    std::vector<int> rows;
    int spare_row = row_of(circuit_.nodes());
    for (const auto& [id, targets, factors] : circuit_.copies) {
      const marginalise::Pattern& pattern = circuit_.patterns[id];
      if (multiplicities[pattern.root]++ == 0) roots.push_back(pattern.root);
      words.insert(words.end(), {row_of(pattern.root), static_cast<int>(pattern.layers.size()), first_layers[id],
                                 static_cast<int>(rows.size())});
      for (const auto& layer : boost::adaptors::reverse(pattern.layers))
        rows.push_back(layer.target == graph::kNone ? spare_row++ : layout_.row_of[targets[layer.target]]);
    }
    table_.set(CircuitTable::kRoots, static_cast<double>(roots.size()));
    table_.set(CircuitTable::kCopies, static_cast<double>(circuit_.copies.size()));
    table_.add_part(CircuitTable::kMultiplicity, multiplicities);
    table_.add_part(CircuitTable::kRootNodes, roots);
    table_.add_part(CircuitTable::kCopyWords, words);
    table_.add_part(CircuitTable::kLayers, layers);
    table_.add_part(CircuitTable::kLayerRows, rows);
  }

  const Circuit& circuit_;
  const plan::Layout& layout_;
  int weights_;
  TableWithHeader table_{CircuitTable::kHeaderSize};
};

/// The forms are numbered as the data first need them. In the order of their formulas, other data give the same source.
std::vector<std::pair<int, std::vector<int>>> instances_by_form(const graph::Graph& graph,
                                                                const std::vector<Vertex>& terms) {
  std::map<int, std::vector<int>> found;
  for (const Vertex term : terms) found[graph.nodes[term].form].push_back(graph.nodes[term].instance);
  const auto key_of = [](const graph::Term& term) {
    return std::tuple(term.kind, term.number, term.function != nullptr ? term.function->name : std::string_view());
  };
  std::vector<std::pair<int, std::vector<int>>> sorted(found.begin(), found.end());
  std::ranges::stable_sort(sorted, [&](const auto& one, const auto& other) {
    const graph::Form& a = graph.forms[one.first];
    const graph::Form& b = graph.forms[other.first];
    if (a.distribution->id != b.distribution->id) return a.distribution->id < b.distribution->id;
    return std::ranges::lexicographical_compare(a.terms, b.terms, {}, key_of, key_of);
  });
  return sorted;
}

}  // namespace

CircuitCode::CircuitCode(Context& context) : context_(context) {
  const Circuit& circuit = context.plan.marginal->circuit;
  if (circuit.copies.empty()) return;
  terms_ = instances_by_form(context.graph, circuit.terms);
  table_ = CircuitTabulator(circuit, context.layout).tabulate();
  std::vector<double> log_constants(circuit.weights.size());
  std::ranges::transform(circuit.weights, log_constants.begin(), &Circuit::Weight::log_constant);
  sum_ = context.define("circuit_sum", 0, [&](ir::Writer writer, const std::vector<Value>&) {
    for (const auto& entry : terms_) {
      const Value memory = writer.memory();
      const plan::FactorClass all = whole_class(context.graph, entry.first, entry.second);
      const Factors factors(context, all);
      const Factor factor = factors.at({ir::index(0), {}, memory, memory});
      const Value rows = context.columns(entry.first, entry.second).own().table;
      const auto store_term = [&](ir::Writer body) {
        store(body, ir::column(rows, factor.range ? factor.range->counter : ir::index(0)),
              ir::fold_data(factor.working_log_density()));
      };
      if (!factor.range) store_term(writer);
      if (factor.range)
        writer.loop_over(factor.range->counter, factor.range->begin, factor.range->end, store_term, sized(1));
    }
    writer.run(ir::call(Primitive::sum_circuit, {table_, ir::table(std::move(log_constants))}));
  });
}

void CircuitCode::sum(ir::Writer& writer) const {
  if (table_.is(ir::Op::kTable)) writer.run(sum_, {});
}

void CircuitCode::add_log_density(ir::Writer& writer, const Value& total) const {
  if (table_.is(ir::Op::kTable))
    writer.add_to(total, writer.let(ir::call(Primitive::load, {sized(context_.layout.circuit_row)})));
}

void CircuitCode::differentiate(ir::Writer& writer) const {
  if (terms_.empty()) return;
  writer.run(ir::call(Primitive::differentiate_circuit, {table_}));
  for (const auto& [form, instances] : terms_) {
    const Value memory = writer.memory();
    Tape tape(context_, writer);
    const plan::FactorClass all = whole_class(context_.graph, form, instances);
    const Factors factors(context_, all);
    const Factor factor = factors.at({ir::index(0), {}, 0, 0, &tape});
    const ir::Adjoint seed{
        ir::dependent_terms(factor.working_log_density(), [&](const Value& x) { return tape.varies(x); }),
        context_.columns(form, instances).own().read(factor.range ? factor.range->counter : ir::index(0), memory)};
    if (factor.range) {
      tape.propagate(writer, seed, *factor.range, factors.is_even());
    } else {
      tape.propagate(writer, {seed});
    }
  }
}

void CircuitCode::store_components(ir::Writer& writer, const std::vector<Vertex>& first_factors) const {
  const Circuit& circuit = context_.plan.marginal->circuit;
  std::unordered_map<Vertex, int> roots;
  for (const Circuit::Copy& copy : circuit.copies) {
    if (!copy.factors.empty()) roots[copy.factors[0]] = circuit.patterns[copy.pattern].root;
  }
  std::vector<int> rows(first_factors.size());
  std::ranges::transform(first_factors, rows.begin(),
                         [&](Vertex factor) { return context_.layout.circuit_node_row(roots.at(factor)); });
  const Value memory = writer.memory();
  const auto store_one = [&](ir::Writer body, const Value& i) {
    const auto part = [&](int which) {
      return ir::after(memory, ir::call(Primitive::load, {ir::offset(ir::column(ir::table(rows), i), which)}));
    };
    store(body, ir::offset(i, sized(context_.layout.component_row)),
          log(part(CircuitTable::kMantissa)) + kernels::kLog2 * part(CircuitTable::kExponent));
  };
  writer.loop(ir::index(0), sized(static_cast<int>(rows.size())), store_one, sized(1));
}

void CircuitCode::draw(ir::Writer& writer) const {
  if (table_.is(ir::Op::kTable)) writer.run(ir::call(Primitive::draw_from_circuit, {table_}));
}

}  // namespace manychain::lower
