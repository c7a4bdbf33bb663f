#include "host/api/folds/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "host/api/checks/observations.hpp"
#include "host/api/compiled.hpp"
#include "host/api/data_use.hpp"
#include "host/io/data/columns.hpp"
#include "host/io/data/levels.hpp"
#include "kernels/random/stream.hpp"

namespace manychain::folds {
namespace {

/// The text of each element, if it is a column that only its cells keep from being numbers.
std::vector<std::string> texts_of(const std::string& name, const data::Array& array, const api::OwnData& own,
                                  const data::Usage& usage) {
  const bool is_given_twice = array.fault && array.fault->other_source;
  if (array.numeric || is_given_twice) return {};
  if (array.as_text && array.as_text->extents.size() == 1) return array.as_text->elements;
  if (own.arrays.contains(name)) return own.groups;
  return array.is_column ? data::read_labels(array.source, usage, name) : std::vector<std::string>{};
}

}  // namespace

void check_refits(const Refits& wanted) {
  if (wanted.folds.value_or(2) < 2) text::fail("--folds must be at least 2");
  if (wanted.separately && !wanted.leave_out)
    text::fail("--separately is for groups of observations", {.help = "name them with --leave-out"});
}

Planner::Planner(const api::Sources& sources, const bugs::Program& model, const data::Usage& usage, data::Arrays& data)
    : wanted_(sources.refits) {
  check_refits(wanted_);
  const auto found = wanted_.leave_out ? data.find(*wanted_.leave_out) : data.end();
  if (found == data.end()) return;
  const auto& [name, array] = *found;
  const bool is_in_model = api::usage_of(model).names.contains(name);
  const std::vector<std::string> texts =
      is_in_model ? std::vector<std::string>{} : texts_of(name, array, sources.own, usage);
  if (texts.empty()) {
    array.raise_fault();
    if (!array.numeric)
      text::fail(array.origin, fmt::format("the groups `{}` must be numbers, or a column of a table", name));
    groups_ = array;
  } else {
    const std::set<std::string> distinct(texts.begin(), texts.end());
    labels_.assign(distinct.begin(), distinct.end());
    std::vector<double> codes(texts.size());
    std::ranges::transform(texts, codes.begin(), [&](const std::string& text) {
      return text.empty() ? data::kMissing
                          : static_cast<double>(std::ranges::lower_bound(labels_, text) - labels_.begin());
    });
    groups_ = data::Array{{static_cast<int>(texts.size())}, std::move(codes), true, array.origin, array.source};
  }
  if (!is_in_model) data.erase(found);
}

/// By element if the groups have the shape of its variable, and else by its first index.
double Planner::group_of(const graph::Graph& graph, const checks::Observation& observation) const {
  const std::string name = wanted_.leave_out.value_or("");
  if (!groups_) {
    const std::optional<int> pass = observation.first.instance.counters().find(name);
    return pass ? *pass : data::kMissing;
  }
  const data::Array& groups = *groups_;
  const auto group_at = [&](graph::Place place) {
    const data::Extents& extents = graph.variables[place.variable].extents;
    if (catalog::dropped(extents) == catalog::dropped(groups.extents)) return groups.values[place.offset];
    const bool is_by_row = groups.extents.size() == 1 && groups.extents[0] == extents[0];
    return is_by_row ? groups.values[place.offset % extents[0]] : data::kMissing;
  };
  const double group = group_at(observation.first.place);
  for (const graph::Place place : observation.elements) {
    if (std::isnan(group) || !graph.is_given(place) || place.variable != observation.first.place.variable ||
        group_at(place) == group)
      continue;
    text::fail(observation.first.instance.relation().span,
               fmt::format("`{}` puts `{}` and `{}` into different groups, but they are one node", name,
                           graph.name(observation.first.place), graph.name(place)));
  }
  return group;
}

void Planner::find_factors(const graph::Builder& builder) {
  if (!are_wanted(wanted_)) return;
  const graph::Graph& graph = builder.graph();
  const std::vector<checks::Observation> observations = checks::find_observations(builder);
  std::unordered_map<int, std::size_t> by_instance;
  std::map<std::pair<int, int>, std::size_t> by_place;  // of functions, and of the terms that sums eliminate
  for (const checks::Observation& each : observations) {
    const std::size_t id = plan_.observations.size();
    const auto add = [&](graph::Place place) { by_place[{place.variable, place.offset}] = id; };
    if (each.is_node()) by_instance[each.node.id()] = id;
    if (!each.is_node()) add(each.first.place);
    for (const checks::Confinement& confinement : each.confinements) add(confinement.datum.place);
    for (const checks::Element& term : each.sum.terms) add(term.place);
    plan_.observations.push_back(
        {.obstacle = each.no_leaving_out, .group = wanted_.leave_out ? group_of(graph, each) : 0});
  }
  for (graph::Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    const auto [variable, offset] = graph.nodes[vertex].place;
    if (!graph.is_observed(vertex) || variable == graph::kNone) continue;
    const auto node = by_instance.find(builder.unrolled().owner_of(variable, offset));
    if (const auto function = by_place.find({variable, offset}); function != by_place.end()) {
      plan_.observations[function->second].factors.push_back(vertex);
    } else if (node != by_instance.end() && !graph.form(vertex).eliminated) {
      plan_.observations[node->second].factors.push_back(vertex);
    }
  }
  for (std::size_t i = 0; i < observations.size(); ++i) {
    if (!observations[i].sum.terms.empty() && plan_.observations[i].factors.empty())
      plan_.observations[i].obstacle = "its sum fixes a term that other data share";
  }
}

void Planner::take_likelihoods(const checks::Extras& extras) {
  for (std::size_t i = 0; i < plan_.observations.size(); ++i) {
    Plan::Observation& observation = plan_.observations[i];
    observation.likelihood = extras.likelihoods[i];
    observation.point = extras.points[i];
    if (!observation.point.has_likelihood) observation.obstacle = "it has no likelihood, and --criteria says why";
  }
}

std::vector<Target> Planner::targets_of(const checks::Extras& extras) const {
  std::unordered_map<std::string_view, std::size_t> positions;
  for (const checks::Point& point : extras.points) positions.emplace(point.name, positions.size());
  std::vector<Target> targets(extras.points.size());
  for (std::size_t i = 0; i < plan_.observations.size(); ++i) {
    const std::string& name = plan_.observations[i].point.name;
    const auto whole = extras.joined.find(name);
    targets[positions.at(whole == extras.joined.end() ? name : whole->second)].push_back(i);
  }
  return targets;
}

void Planner::add_groups(const std::vector<Target>& targets, std::vector<std::string>& warnings) {
  const std::string name = wanted_.leave_out.value_or("");
  std::map<double, Plan::Point> groups;
  std::vector<std::string> in_none;
  for (const Target& target : targets) {
    const Plan::Observation& first = plan_.observations[target[0]];
    for (const std::size_t id : target) {
      const Plan::Observation& each = plan_.observations[id];
      if (std::isnan(each.group) && std::isnan(first.group)) {
        in_none.push_back(each.point.name);
        continue;
      }
      if (each.group != first.group) {
        text::fail(fmt::format("`{}` and `{}` share hidden states, but `{}` puts them into different groups",
                               first.point.name, each.point.name, name),
                   {.help = "leave out --summed-criteria"});
      }
      Plan::Point& point = groups[each.group];
      if (point.targets.empty() || (wanted_.separately && id == target[0])) point.targets.emplace_back();
      point.targets.back().push_back(id);
      point.observed +=
          fmt::format("{}{} = {}", point.observed.empty() ? "" : "; ", each.point.name, each.point.observed);
    }
  }
  if (groups.size() < 2) {
    text::fail(
        fmt::format("--leave-out needs two groups or more, and `{:.40}` gives {}", name, groups.size()),
        {.help = "name data with a value for each element of the response or for each of its rows, or the counter "
                 "of a loop around it"});
  }
  for (auto& [value, point] : groups) {
    std::string label = labels_.empty() ? fmt::to_string(value) : labels_[static_cast<std::size_t>(value)];
    if (groups_ && value >= 1 && value <= static_cast<double>(groups_->levels.size()))
      label = groups_->levels[static_cast<std::size_t>(value) - 1];
    point.name = fmt::format("{} = {}{}", name, label, wanted_.separately ? " (separately)" : "");
    plan_.points.push_back(std::move(point));
  }
  data::warn_of_alike(labels_, name, warnings);
  if (in_none.empty()) return;
  warnings.push_back(
      fmt::format("warning: `{}` gives no group to {}, which all folds keep", name, text::listed(in_none)));
}

/// At random, but not by the seed, so that all models of the same observations get the same folds.
void Planner::assign_folds() {
  const std::size_t count = plan_.points.size();
  plan_.folds = wanted_.folds.value_or(static_cast<int>(count));
  if (std::cmp_greater(plan_.folds, count)) {
    text::fail(fmt::format("--folds is {}, but there {} to leave out", plan_.folds,
                           count == 1
                               ? "is only 1 observation"
                               : fmt::format("are only {} {}", count, wanted_.leave_out ? "groups" : "observations")));
  }
  std::vector<std::pair<double, std::size_t>> order(count);
  for (std::size_t i = 0; i < count; ++i) {
    const kernels::Stream<double> stream{0, 0, 0, static_cast<kernels::Word>(i)};
    order[i] = {std::cmp_equal(plan_.folds, count) ? 0 : stream.uniform(), i};
  }
  std::ranges::sort(order);
  for (std::size_t i = 0; i < count; ++i) plan_.points[order[i].second].fold = static_cast<int>(i % plan_.folds);
}

std::shared_ptr<const Plan> Planner::finish(const checks::Extras& extras, std::vector<std::string>& warnings) {
  if (!are_wanted(wanted_)) return nullptr;
  const std::vector<Target> targets = targets_of(extras);
  if (wanted_.loo) plan_.of_criteria = targets;
  if (wanted_.leave_out) {
    add_groups(targets, warnings);
  } else if (wanted_.folds) {
    for (std::size_t i = 0; i < targets.size(); ++i)
      plan_.points.push_back({extras.points[i].name, extras.points[i].observed, {targets[i]}});
  }
  if (!plan_.points.empty()) assign_folds();
  for (const Plan::Observation& each : plan_.observations) {
    if (!plan_.points.empty() && !each.obstacle.empty() && !std::isnan(each.group))
      text::fail(fmt::format("no fold can leave out `{}`, because {}", each.point.name, each.obstacle));
  }
  return std::make_shared<const Plan>(std::move(plan_));
}

}  // namespace manychain::folds
