#include "host/api/data_use.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "host/io/data/cells.hpp"
#include "host/text/lexer.hpp"

namespace manychain::api {
namespace {

void add_names(const text::Source& source, data::Names& names) {
  for (text::Lexer lexer(source); lexer.peek().kind != text::TokenKind::kEnd;) {
    const text::Token token = lexer.take();
    if (token.kind == text::TokenKind::kName && !lexer.peek().is("(")) names.emplace(token.text());
  }
}

void add_names(const bugs::Expression& expression, const data::Names& counters, data::Usage& usage) {
  const std::size_t indices = expression.arguments.size();
  if (expression.kind == bugs::Expression::Kind::kVariable && (indices > 0 || !counters.contains(expression.name))) {
    usage.names.emplace(expression.name);
    const bool is_whole = indices == 1 && expression.arguments[0].kind == bugs::Expression::Kind::kEmpty;
    if (indices != 0 && indices != 2 && !is_whole) usage.no_matrices.emplace(expression.name);
  }
  for (const bugs::Expression& argument : expression.arguments) add_names(argument, counters, usage);
}

/// The variables on the left of each kind of relation.
struct Targets {
  data::Names defined;
  data::Names drawn;
};

void add_names(const std::vector<bugs::Statement>& block, const data::Names& counters, data::Usage& usage,
               Targets& targets) {
  for (const auto& [relation, loop] : block) {
    if (loop) {
      add_names(loop->range, counters, usage);
      data::Names inner = counters;
      inner.emplace(loop->counter);
      add_names(loop->body, inner, usage, targets);
    } else if (relation) {
      for (const auto* part : {&relation->target, &relation->value, &relation->lower, &relation->upper})
        add_names(*part, counters, usage);
      (relation->stochastic ? targets.drawn : targets.defined).emplace(relation->target.name);
      // The catalog's distributions are of scalars.
      if (relation->stochastic && relation->target.arguments.empty() &&
          catalog::find_distribution(relation->value.name) != nullptr)
        usage.no_matrices.emplace(relation->target.name);
    }
  }
}

/// The `~` variables without data that depend on other unknowns, and on which no observed node depends.
std::vector<const graph::Variable*> possible_responses(const graph::Graph& graph) {
  std::vector<bool> informed(graph.size());
  for (graph::Vertex vertex = graph.size() - 1; vertex >= 0; --vertex) {
    if (!informed[vertex] && !graph.is_observed(vertex)) continue;
    for (const graph::Operand parent : graph.parents(vertex)) {
      if (parent >= 0) informed[parent] = true;
    }
  }
  // The variable of all unknowns above a vertex, or kSeveral. A multivariate node is made of unknowns of its own.
  constexpr std::string_view kSeveral = "*";
  std::vector<std::string_view> above(graph.size());
  for (graph::Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    const auto add = [&own = above[vertex], kSeveral](std::string_view name) {
      if (!name.empty()) own = own.empty() || own == name ? name : kSeveral;
    };
    for (const graph::Operand parent : graph.parents(vertex)) {
      if (parent >= 0) add(above[parent]);
      if (parent >= 0 && graph.is_unknown(parent)) add(graph.relation(parent).target.name);
    }
  }
  std::vector<const graph::Variable*> responses;
  for (const graph::Variable& variable : graph.variables) {
    if (variable.data != nullptr || variable.relation == nullptr || !variable.relation->stochastic) continue;
    const auto has_parameter = [&](graph::Operand node) {
      return node >= 0 && !above[node].empty() && above[node] != variable.name;
    };
    const auto is_informed = [&](graph::Operand node) { return node >= 0 && informed[node]; };
    if (std::ranges::any_of(variable.defined, has_parameter) && std::ranges::none_of(variable.defined, is_informed))
      responses.push_back(&variable);
  }
  std::ranges::stable_sort(responses, std::greater{}, [](const graph::Variable* x) { return x->defined.size(); });
  return responses;
}

std::string folded_without_unit(std::string_view name) {
  return data::folded(name.substr(0, name.find_first_of("([", 1)));
}

/// Both are folded.
bool is_spelt_alike(const std::string& a, const std::string& b) {
  constexpr std::size_t kShortestWithTypo = 5;
  if (a == b) return true;
  const auto has_digit = [](const std::string& name) { return name.find_first_of("0123456789") != std::string::npos; };
  if (b.size() < kShortestWithTypo || has_digit(a) || has_digit(b) || a[0] != b[0]) return false;
  // One letter is added, dropped or changed, or two are swapped.
  const std::size_t front = std::ranges::mismatch(a, b).in1 - a.begin();
  const std::size_t back = std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
  const std::size_t longer = std::max(a.size(), b.size());
  return front + back + 1 >= longer || (front + back + 2 == longer && std::ranges::is_permutation(a, b));
}

std::size_t length_of(const data::Array& array) { return array.numeric ? array.values.size() : array.rows; }

/// A loop may leave out the last rows, so a longer vector fits too.
bool could_fill(const data::Array& array, const graph::Variable& variable) {
  return variable.defined.size() == 1 ? length_of(array) == 1 : length_of(array) >= variable.defined.size();
}

/// By its name, and unless that is `id`, by counting up too.
bool only_numbers_rows(const std::string& name, const data::Array& array) {
  constexpr auto kNames = std::to_array<std::string_view>({"i", "index", "row", "x", "unnamed0"});
  const std::string key = data::folded(name);
  const auto skips = [](double a, double b) { return b != a + 1; };
  const bool counts = array.numeric && std::ranges::adjacent_find(array.values, skips) == array.values.end();
  return array.is_column && (key == "id" || (counts && (key.ends_with("id") || std::ranges::count(kNames, key) > 0)));
}

[[noreturn]] void refuse_unread(const std::string& name, const data::Array& array, const graph::Variable& variable,
                                bool is_inside) {
  text::fail(
      array.origin, fmt::format("the model does not use `{:.40}`, and has no data for `{}`", name, variable.name),
      {.note =
           fmt::format("`{}`, at {}, would be drawn and not observed", variable.name, variable.relation->span.place()),
       .help = is_inside ? fmt::format("save `{}` by itself, and not inside `{:.40}`", variable.name, name)
                         : fmt::format("if these are its values, give both the same name; to draw `{}` on purpose, "
                                       "give NA for each of its elements, or remove `{:.40}`",
                                       variable.name, name)});
}

using Entries = std::vector<const data::Arrays::value_type*>;

/// Beside other observations, a variable without data is more often a prediction, so the evidence must be stronger.
void check_alike(const Entries& unused, const graph::Variable& variable, bool has_observations,
                 std::vector<std::string>& warnings) {
  const std::string wanted = data::folded(variable.name);
  for (const auto* entry : unused) {
    const auto& [name, array] = *entry;
    const std::string given = folded_without_unit(name);
    if (!is_spelt_alike(given, wanted) || (has_observations && only_numbers_rows(name, array))) continue;
    const bool size_is_hidden =
        array.fault && length_of(array) == 0 && !(array.is_column && variable.defined.size() == 1);
    const bool fits = could_fill(array, variable) || size_is_hidden;
    if (has_observations ? fits && given == wanted : fits || array.is_column)
      refuse_unread(name, array, variable, false);
    if (!fits) continue;
    warnings.push_back(text::warning(
        array.origin,
        fmt::format("`{}` has no data and is drawn; if `{:.40}` holds its values, give both the same name",
                    variable.name, name)));
  }
}

/// With no observation at all, a name need not be alike. The values may also be spread over several names, as over
/// the columns `y.1`, `y.2`.
void refuse_fitting(const Entries& unused, const graph::Variable& variable, bool is_largest) {
  const std::size_t size = variable.defined.size();
  std::size_t together = 0;
  for (const auto* entry : unused) {
    const auto& [name, array] = *entry;
    if (array.members.contains(variable.name)) refuse_unread(name, array, variable, true);
    if (only_numbers_rows(name, array)) continue;
    const std::size_t length = length_of(array);
    together += length;
    const bool is_as_long =
        length > 1 && (length == size || (array.is_column && std::cmp_equal(length, variable.extents[0])));
    if (is_as_long || (is_largest && (size == 1 ? length == 1 : together >= size)))
      refuse_unread(name, array, variable, false);
  }
}

/// The prior would otherwise pass for the posterior.
void refuse_unread_response(const graph::Graph& graph, const data::Names& used,
                            const std::vector<text::SourcePtr>& files, std::vector<std::string>& warnings) {
  Entries unused;
  std::set<const text::Source*> used_files;
  for (const auto& entry : *graph.data) {
    if (used.contains(entry.first)) {
      used_files.insert(entry.second.source.get());
    } else {
      unused.push_back(&entry);
    }
  }
  const auto unused_file =
      std::ranges::find_if(files, [&](const auto& file) { return !used_files.contains(file.get()); });
  if (unused.empty() && unused_file == files.end()) return;
  const std::vector<const graph::Variable*> responses = possible_responses(graph);
  const bool has_observations = std::ranges::any_of(
      graph.forms, [](const graph::Form& form) { return form.observed != graph::kNone && form.operand_columns > 0; });
  for (const graph::Variable* variable : responses) check_alike(unused, *variable, has_observations, warnings);
  if (responses.empty() || has_observations) return;
  for (const graph::Variable* variable : responses) refuse_fitting(unused, *variable, variable == responses[0]);
  if (unused_file == files.end()) return;
  text::fail(
      responses[0]->relation->span,
      fmt::format("the model uses nothing of {}, and has no data for `{}`", (*unused_file)->name, responses[0]->name),
      {.help = "name the values as the model does; to draw from the prior, leave the file out"});
}

/// An empty row is spacing if the model needs a value of it. Otherwise leaving it out could shift a series in time.
void refuse_empty_rows(const graph::Graph& graph, const data::Names& used) {
  std::map<const text::Source*, std::optional<text::Span>> doubts;
  for (const graph::Variable& variable : graph.variables) {
    if (variable.data == nullptr || !variable.data->below_empty_row || !used.contains(variable.name)) continue;
    const auto entry = doubts.emplace(variable.data->source.get(), variable.data->below_empty_row).first;
    if (variable.relation == nullptr) entry->second.reset();
  }
  for (const graph::Variable& variable : graph.variables) {
    const auto doubt = variable.data == nullptr ? doubts.end() : doubts.find(variable.data->source.get());
    if (doubt == doubts.end()) continue;
    if (const std::optional<text::Span>& row = doubt->second) {
      text::fail(*row, "the empty row above this one may be spacing or missing values",
                 {.help = "remove it, or write NA in it"});
    }
  }
}

}  // namespace

data::Usage usage_of(const bugs::Program& model, const std::vector<std::string>& monitors) {
  data::Usage usage;
  for (const bugs::Expression& declaration : model.declarations) add_names(declaration, {}, usage);
  for (const std::vector<bugs::Statement>* block : {&model.data_block, &model.model_block}) {
    Targets targets;
    add_names(*block, {}, usage, targets);
    // Data cannot stand for what `<-` alone defines.
    std::ranges::set_difference(targets.defined, targets.drawn,
                                std::inserter(usage.no_matrices, usage.no_matrices.end()));
  }
  for (const std::string& list : monitors) add_names(*text::make_source("--monitor", list), usage.names);
  return usage;
}

void check_data_use(const graph::Graph& graph, const data::Names& used, const std::vector<text::SourcePtr>& files,
                    std::vector<std::string>& warnings) {
  refuse_unread_response(graph, used, files, warnings);
  refuse_empty_rows(graph, used);
}

}  // namespace manychain::api
