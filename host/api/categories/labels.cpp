#include "host/api/categories/labels.hpp"

#include <algorithm>
#include <cmath>

#include "host/api/categories/uses.hpp"
#include "host/compiler/graph/data_scope.hpp"
#include "host/io/output/names.hpp"
#include "host/io/report/parameters.hpp"
#include "manychain/errors.hpp"

namespace manychain::categories {
namespace {

/// By level: whether the position of its code stands for it.
using Coverage = std::vector<bool>;

class Labeller {
 public:
  Labeller(const graph::Graph& graph, const data::Names& factors)
      : graph_(graph), uses_(find_uses(*graph.program, *graph.data, factors)) {}

  /// Follows the links from the axes that the group indexes, for the positions that each holds for.
  [[nodiscard]] std::map<Axis, Coverage> spread(const Group& group) const {
    std::map<Axis, Coverage> covered;
    std::vector<Axis> open;
    double largest_code = 0;
    for (const std::string& name : group.members) {
      for (auto [use, end] = uses_.axes.equal_range(name); use != end; ++use)
        covered[open.emplace_back(use->second)].assign(group.levels.size(), true);
      for (const double code : graph_.data->find(name)->second.values) largest_code = std::fmax(largest_code, code);
    }
    while (!open.empty()) {
      const Axis from = open.back();
      open.pop_back();
      for (auto [link, end] = uses_.links.equal_range(from); link != end; ++link) {
        const auto& [to, positions] = link->second;
        // One that is shorter counts something else, such as the cuts between levels.
        if (static_cast<double>(extent_of(to)) < largest_code) continue;
        if (extend(covered[to], covered.at(from), positions)) open.push_back(to);
      }
    }
    return covered;
  }

  /// 0 if there is no such axis.
  [[nodiscard]] std::size_t extent_of(const Axis& axis) const {
    const int id = graph_.find_variable(axis.first);
    if (id == graph::kNone || axis.second >= graph_.variables[id].extents.size()) return 0;
    return static_cast<std::size_t>(graph_.variables[id].extents[axis.second]);
  }

 private:
  /// Returns whether it has grown.
  bool extend(Coverage& to, const Coverage& from, const bugs::Expression* positions) const {
    to.resize(from.size());
    const Coverage before = to;
    const Coverage linked = among(positions, from.size());
    for (std::size_t i = 0; i < from.size(); ++i) to[i] = to[i] || (from[i] && linked[i]);
    return to != before;
  }

  [[nodiscard]] Coverage among(const bugs::Expression* positions, std::size_t count) const {
    Coverage result(count, true);
    if (positions == nullptr) return result;
    const bugs::Program& program = *graph_.program;
    try {
      graph::DataScope scope(program.model_block, program.declarations, *graph_.data, program.definitions.get());
      const std::vector<int> listed = scope.evaluator().whole_numbers(*positions, "a range");
      result.assign(count, false);
      for (const int position : listed) {
        if (position >= 1 && std::cmp_less_equal(position, count)) result[position - 1] = true;
      }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it depends on another counter, as `(j + 1):K` does
    }
    return result;
  }

  const graph::Graph& graph_;
  Uses uses_;
};

/// As `Parameter::labels`.
std::vector<std::string> labels_of(const Labelling& labelling, const std::string& name) {
  const output::Family element = output::families_of({name})[0];
  const auto found = labelling.by_variable.find(element.name);
  if (found == labelling.by_variable.end()) return {};
  const std::vector<Factor>& axes = found->second;
  std::vector<std::size_t> indices = element.indices[0];
  indices.resize(axes.size(), 1);  // a variable of one element is named without any
  std::vector<std::string> labels(axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (indices[i] - 1 < axes[i].levels.size()) labels[i] = axes[i].levels[indices[i] - 1];
  }
  if (std::ranges::all_of(labels, [](const std::string& label) { return label.empty(); })) return {};
  return labels;
}

/// Each element such as `rate[2,1]` gets the name that the table shows. Ranges stay as they are.
std::string with_labels(const Labelling& labelling, const std::string& sentence) {
  constexpr std::string_view kInNames = "._0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  std::string result;
  std::size_t done = 0;
  for (std::size_t open = sentence.find('[', 1); open != std::string::npos; open = sentence.find('[', open + 1)) {
    const std::size_t start = sentence.find_last_not_of(kInNames, open - 1) + 1;
    const std::size_t close = sentence.find_first_not_of("0123456789,", open + 1);
    if (close == std::string::npos || sentence[close] != ']') continue;
    const std::string name = sentence.substr(start, close + 1 - start);
    result.append(sentence, done, start - done).append(report::labelled(name, labels_of(labelling, name)));
    done = close + 1;
  }
  return result.append(sentence, done);
}

}  // namespace

Labelling label_variables(const graph::Graph& graph, const std::vector<Group>& groups) {
  Labelling labelling;
  data::Names names;
  for (const Group& group : groups) names.insert(group.members.begin(), group.members.end());
  if (names.empty()) return labelling;
  for (const std::string& name : names) labelling.factors.push_back({name, graph.data->find(name)->second.levels});

  const Labeller labeller(graph, names);
  std::set<Axis> taken;
  for (const Group& group : groups) {
    for (const auto& [axis, coverage] : labeller.spread(group)) {
      const std::size_t extent = labeller.extent_of(axis);
      if (extent == 0 || std::ranges::count(coverage, true) == 0) continue;
      std::vector<Factor>& axes = labelling.by_variable[std::string(axis.first)];
      axes.resize(graph.variables[graph.find_variable(axis.first)].extents.size());
      Factor& factor = axes[axis.second] = {};
      if (!taken.insert(axis).second) continue;
      factor = {group.members[0], std::vector<std::string>(extent)};
      for (std::size_t i = 0; i < std::min(extent, coverage.size()); ++i) {
        if (coverage[i]) factor.levels[i] = group.levels[i];
      }
    }
  }
  return labelling;
}

void Labelling::apply(Summary& summary) const {
  summary.factors = factors;
  if (by_variable.empty()) return;
  for (Parameter& parameter : summary.parameters) parameter.labels = labels_of(*this, parameter.name);
  for (auto* sentences : {&summary.problems, &summary.notes}) {
    for (std::string& sentence : *sentences) sentence = with_labels(*this, sentence);
  }
}

}  // namespace manychain::categories
