#include "host/compiler/graph/build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host/compiler/graph/categorical.hpp"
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

/// The variable's array in the data, which is made with all elements missing if there is none.
data::Array& array_for(const Variable& variable, data::Arrays& data, const text::SourcePtr& source) {
  if (const auto found = data.find(variable.name); found != data.end()) return found->second;
  const data::Array blank{variable.extents, std::vector(variable.defined.size(), data::kMissing), true,
                          variable.relation->span, source};
  return data.emplace(variable.name, blank).first->second;
}

/// Adds to the data what has both `<-` and `~`.
void run_transforms(Unrolled unrolled, data::Arrays& data, const text::SourcePtr& source) {
  Graph graph;
  const std::unique_ptr<Binder> binder = make_binder(std::move(unrolled), graph);
  binder->bind_transforms();
  for (const Transform& transform : binder->unrolled().transforms) {
    const auto [id, offset] = transform.place;
    const Variable& variable = graph.variables[id];
    std::vector<double>& values = array_for(variable, data, source).values;
    const int end = binder->unrolled().owners[id].size() == 1 ? static_cast<int>(values.size()) : offset + 1;
    for (int i = offset; i < end; ++i) values[i] = graph.constants[~variable.defined[i]];
  }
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
  Unrolled unrolled = unroll(program.data_block, declarations, *program.definitions, data, TransformOwner::kComputing);
  if (!unrolled.transforms.empty()) {
    const Transform& first = unrolled.transforms[0];
    text::fail(unrolled.relation_of(std::max(first.computing, first.drawing)).relation->target.span,
               fmt::format("`{}` is defined twice", unrolled.variables[first.place.variable].name));
  }
  for (const ObservedSum& sum : make_binder(std::move(unrolled), graph)->bind_all()) {
    text::fail(sum.relation->span,
               fmt::format("the observed sum `{}` cannot stand in a data block", graph.name(sum.place)));
  }
  const Values values = simulate(graph, seed);
  for (const Variable& variable : graph.variables) {
    if (variable.relation == nullptr) continue;
    data::Array& array = array_for(variable, data, program.source);
    for (std::size_t i = 0; i < variable.defined.size(); ++i) {
      if (variable.defined[i] != kUndefined) array.values[i] = values.read(variable.defined[i]);
    }
  }
}

}  // namespace

Builder::Builder(std::shared_ptr<const bugs::Program> program, data::Arrays data, std::vector<std::string>& warnings,
                 std::uint64_t data_seed)
    : data_(std::make_shared<data::Arrays>(std::move(data))) {
  warn_of_unused(*program, *data_, warnings);
  run_data_block(*program, *data_, data_seed);
  Unrolled unrolled = unroll_model(*program, TransformOwner::kComputing);
  if (!unrolled.transforms.empty()) {
    run_transforms(std::move(unrolled), *data_, program->source);
    unrolled = unroll_model(*program, TransformOwner::kDrawing);
  }
  build(std::move(program), std::move(unrolled));
}

Builder::Builder(const Graph& model, data::Arrays data) : data_(std::make_shared<data::Arrays>(std::move(data))) {
  build(model.program, unroll_model(*model.program, TransformOwner::kDrawing));
}

Unrolled Builder::unroll_model(const bugs::Program& program, TransformOwner owner) const {
  return unroll(program.model_block, program.declarations, *program.definitions, *data_, owner);
}

void Builder::build(std::shared_ptr<const bugs::Program> program, Unrolled unrolled) {
  Graph blank;
  blank.program = std::move(program);
  blank.data = data_;
  const auto bind = [&](Unrolled instances, std::vector<Elimination> eliminations) {
    graph_ = blank;
    binder_ = make_binder(std::move(instances), graph_, std::move(eliminations));
    auto sums = binder_->bind_all();
    merge_repeated_terms(graph_);
    return sums;
  };
  sums_ = bind(std::move(unrolled), {});
  std::vector<Elimination> eliminations = choose_eliminations(graph_, sums_);
  if (eliminations.empty()) return;
  unconstrained_ = std::move(graph_);
  bind(unroll_model(*blank.program, TransformOwner::kDrawing), std::move(eliminations));
}

void Builder::extend(std::shared_ptr<const bugs::Program> additions, data::Arrays data) {
  data_->merge(data);
  graph_.additions = std::move(additions);
  binder_->extend(*graph_.additions);
}

}  // namespace manychain::graph
