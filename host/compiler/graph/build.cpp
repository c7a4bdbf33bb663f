#include "host/compiler/graph/build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host/compiler/graph/bind.hpp"
#include "host/compiler/graph/recursion.hpp"
#include "host/compiler/graph/values.hpp"

namespace manychain::graph {
namespace {

using Names = std::set<std::string_view>;

void collect_names(const Expression& expression, Names& names) {
  for_each_name(expression, [&](std::string_view name) { names.insert(name); });
}

void collect_names(const std::vector<bugs::Statement>& block, Names& names) {
  for (const auto& [relation, loop] : block) {
    if (relation) {
      for (const Expression* part : {&relation->target, &relation->value, &relation->lower, &relation->upper})
        collect_names(*part, names);
    }
    if (loop) {
      collect_names(loop->range, names);
      collect_names(loop->body, names);
    }
  }
}

void warn_of_unused(const bugs::Program& program, const data::Arrays& data, std::vector<std::string>& warnings) {
  Names used;
  collect_names(program.data_block, used);
  collect_names(program.model_block, used);
  for (const Expression& declaration : program.declarations) collect_names(declaration, used);
  data::warn_of_unused(data, used, warnings);
}

/// Adds the values that the data block defines to the data.
void run_data_block(const bugs::Program& program, data::Arrays& data) {
  // Only the block's own declarations count here, since the sizes of others may need its results.
  Names used;
  collect_names(program.data_block, used);
  std::vector<Expression> declarations;
  std::ranges::copy_if(program.declarations, std::back_inserter(declarations),
                       [&](const Expression& x) { return used.contains(x.name); });

  Graph graph;
  for (const ObservedSum& sum : bind(unroll(program.data_block, declarations, data), graph)) {
    text::fail(sum.relation->span,
               fmt::format("the observed sum `{}` cannot stand in a data block", graph.name(sum.place)));
  }
  const Values values = simulate(graph);
  for (const Variable& variable : graph.variables) {
    if (variable.relation == nullptr) continue;
    const data::Array blank{variable.extents, std::vector(variable.defined.size(), kernels::kNaN), true,
                            variable.relation->span, program.source};
    data::Array& array = data.emplace(variable.name, blank).first->second;
    for (std::size_t i = 0; i < variable.defined.size(); ++i) {
      if (variable.defined[i] != kUndefined) array.values[i] = values.read(variable.defined[i]);
    }
  }
}

}  // namespace

Graph build_graph(std::shared_ptr<const bugs::Program> program, data::Arrays data, std::vector<std::string>& warnings) {
  warn_of_unused(*program, data, warnings);
  run_data_block(*program, data);
  Graph blank;
  blank.program = std::move(program);
  blank.data = std::make_shared<const data::Arrays>(std::move(data));
  const auto unrolled = [&] { return unroll(blank.program->model_block, blank.program->declarations, *blank.data); };
  Graph graph = blank;
  const std::vector<Elimination> eliminations = choose_eliminations(graph, bind(unrolled(), graph));
  if (eliminations.empty()) return graph;
  graph = blank;
  bind(unrolled(), graph, eliminations);
  return graph;
}

}  // namespace manychain::graph
