#include "host/compiler/graph/build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host/compiler/graph/categorical.hpp"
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
void run_data_block(const bugs::Program& program, data::Arrays& data, std::uint64_t seed) {
  // Only the block's own declarations count here, since the sizes of others may need its results.
  Names used;
  collect_names(program.data_block, used);
  std::vector<Expression> declarations;
  std::ranges::copy_if(program.declarations, std::back_inserter(declarations),
                       [&](const Expression& x) { return used.contains(x.name); });

  Graph graph;
  for (const ObservedSum& sum : make_binder(unroll(program.data_block, declarations, data), graph)->bind_all()) {
    text::fail(sum.relation->span,
               fmt::format("the observed sum `{}` cannot stand in a data block", graph.name(sum.place)));
  }
  const Values values = simulate(graph, seed);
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

Builder::Builder(std::shared_ptr<const bugs::Program> program, data::Arrays data, std::vector<std::string>& warnings,
                 std::uint64_t data_seed) {
  warn_of_unused(*program, data, warnings);
  run_data_block(*program, data, data_seed);
  Graph blank;
  blank.program = std::move(program);
  blank.data = data_ = std::make_shared<data::Arrays>(std::move(data));
  const auto bind = [&](std::vector<Elimination> eliminations) {
    graph_ = blank;
    binder_ = make_binder(unroll(blank.program->model_block, blank.program->declarations, *data_), graph_,
                          std::move(eliminations));
    auto sums = binder_->bind_all();
    merge_repeated_terms(graph_);
    return sums;
  };
  sums_ = bind({});
  std::vector<Elimination> eliminations = choose_eliminations(graph_, sums_);
  if (eliminations.empty()) return;
  unconstrained_ = std::move(graph_);
  bind(std::move(eliminations));
}

void Builder::extend(std::shared_ptr<const bugs::Program> additions, data::Arrays data) {
  data_->merge(data);
  graph_.additions = std::move(additions);
  binder_->extend(*graph_.additions);
}

}  // namespace manychain::graph
