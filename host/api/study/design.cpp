#include "host/api/study/design.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/api/checks/observations.hpp"
#include "host/api/data_use.hpp"
#include "host/api/inputs.hpp"
#include "host/api/study/true_values.hpp"
#include "host/io/data/formats.hpp"
#include "manychain/errors.hpp"

namespace manychain::study {
namespace {

Array array_of(std::vector<double> values, const data::Extents& extents) {
  return {std::move(values),
          extents.size() > 1 ? std::vector<int>(extents.begin(), extents.end()) : std::vector<int>{}};
}

}  // namespace

Design::Design(const ModelFiles& files, const Simulation& simulation) {
  const api::Sources sources = api::read_sources(files);
  shared_.model = sources.model->name;
  shared_.text = sources.model->text;
  shared_.inits = files.inits;
  shared_.init_arrays = files.init_arrays;
  shared_.array_order = files.array_order;
  shared_.data_seed = files.data_seed;
  shared_.dialect = files.dialect;
  shared_.levels = files.levels;
  files_ = {sources.model->name};
  for (const auto* group : {&sources.data, &sources.inits}) {
    for (const text::SourcePtr& source : *group) files_.push_back(source->name);
  }
  api::Inputs inputs = api::read_inputs(sources, warnings_);
  const graph::Builder design(inputs.program, inputs.data, warnings_, sources.data_seed);
  api::check_data_use(design.graph(), inputs.usage.names, inputs.data_files, warnings_);
  responses_ = find_responses(design, inputs.data, simulation.responses, warnings_);

  // A fit reads the model's own file again, with any data in it.
  const auto is_in_model_file = [&](const data::Array& array) {
    return std::ranges::count(inputs.data_files, array.source) > std::ranges::count(sources.data, array.source);
  };
  for (const auto& [name, array] : inputs.data) {
    if (array.numeric && inputs.usage.names.contains(name) && !is_in_model_file(array))
      (shared_.arrays[name] = array_of(array.values, array.extents)).levels = array.levels;
  }
  data::Names drawn;
  for (const Response& response : responses_) {
    drawn.insert(response.name);
    shared_.arrays.erase(response.name);
    const auto given = inputs.data.find(response.name);
    if (given == inputs.data.end()) continue;
    if (!given->second.levels.empty()) shared_.levels[response.name] = given->second.levels;
    if (is_in_model_file(given->second)) {
      text::fail(given->second.origin, fmt::format("the model's file gives `{}`, so no data set can", response.name),
                 {.help = "move the data to a file of their own"});
    }
    given->second.values = response.kept;
  }
  data::Arrays values = api::from_memory(simulation.at_arrays, "<at>");
  for (const std::filesystem::path& file : simulation.at) {
    files_.push_back(file.string());
    data::Arrays read = data::read_arrays(text::read_source(file), sources.array_order, inputs.usage, warnings_);
    if (read.empty()) text::fail(fmt::format("{} holds no true value", file.string()));
    data::merge(values, std::move(read));
  }
  is_from_prior_ = values.empty();
  add_true_values(design.graph(), values, drawn, inputs.data);

  build(inputs.program, std::move(inputs.data));
  prepare_draws(design.graph());
  require_planned_limits(design.graph());
  choose_monitors(design.graph(), files.monitors);
}

void Design::build(std::shared_ptr<const bugs::Program> program, data::Arrays data) {
  try {
    std::vector<std::string> repeated;
    graph_ = graph::Builder(std::move(program), std::move(data), repeated, shared_.data_seed).take();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}\nnote: while data are drawn, the responses are unknown{}", error.what(),
                                 is_from_prior_ ? "" : " and the true values count as data"));
  }
}

const std::vector<graph::Operand>& Design::operands(const Response& response) const {
  return graph_.variables[graph_.find_variable(response.name)].defined;
}

void Design::prepare_draws(const graph::Graph& design) {
  std::vector<graph::Vertex> wanted;
  for (const Response& response : responses_) {
    const std::vector<graph::Operand>& defined = operands(response);
    for (std::size_t i = 0; i < defined.size(); ++i) {
      if (!response.is_seen[i] || defined[i] < 0) continue;
      wanted.push_back(defined[i]);
      const bool is_scalar = graph_.is_unknown(defined[i]) && !graph_.form(defined[i]).part &&
                             catalog::find_distribution(graph_.relation(defined[i]).value.name) != nullptr;
      const bugs::Relation& first = *graph_.variables[graph_.find_variable(response.name)].relation;
      has_deviance_ = has_deviance_ && (is_scalar || (first.stochastic && checks::is_function(first)));
    }
  }
  const auto position_of = [&](std::string_view name) {
    if (name.ends_with(kCensorMark)) name.remove_suffix(kCensorMark.size());
    return static_cast<std::size_t>(std::ranges::find(responses_, name, &Response::name) - responses_.begin());
  };
  std::vector<graph::Vertex> ignored;
  for (graph::Vertex vertex = 0; vertex < graph_.size(); ++vertex) {
    const graph::Place place = graph_.nodes[vertex].place;
    if (!graph_.is_observed(vertex) || place.variable == graph::kNone) continue;
    const std::string& name = graph_.variables[place.variable].name;
    if (!name.ends_with(kCensorMark) || position_of(name) == responses_.size()) continue;
    const graph::Operand time = graph_.parents(vertex)[0];
    marks_.push_back({vertex, position_of(name), graph_.nodes[time].place.offset});
    ignored.push_back(vertex);
  }
  for (graph::Vertex vertex = 0; vertex < design.size(); ++vertex) {
    if (!design.is_observed(vertex) || design.form(vertex).eliminated) continue;
    has_deviance_ = has_deviance_ && position_of(design.relation(vertex).target.name) < responses_.size();
  }
  forward_ = std::make_unique<ForwardSampler>(graph_, wanted, ignored);
}

/// WinBUGS's habit is to give a value that was seen a bound that says nothing, such as 0.
void Design::require_planned_limits(const graph::Graph& design) {
  if (marks_.empty()) return;
  graph::Values values = forward_->draw(0, 0);
  for (const auto& [vertex, position, offset] : marks_) {
    const Response& response = responses_[position];
    const graph::Place place{design.find_variable(response.name), offset};
    const text::Span span = graph_.relation(vertex).span;
    const catalog::NumberList cuts = values.law(vertex).arguments[1].list;
    if (cuts.size() > 1 && std::isfinite(cuts[0]) && std::isfinite(cuts[1])) {
      text::fail(span,
                 fmt::format("`{}` is censored to an interval, which would differ in each set", design.name(place)),
                 {.help = "write the planned cuts with `dinterval`"});
    }
    if (!design.is_given(place)) continue;
    values.set(operands(response)[offset], design.datum(place));
    const auto [law, datum] = values.factor(vertex);
    if (law.log_density(datum) < 0) continue;
    text::fail(span,
               fmt::format("`{}` is seen though it lies within its bounds, so those are no part of the design",
                           design.name(place)),
               {.help = "give each the limit at which it would have been censored"});
  }
  warnings_.push_back(
      fmt::format("{}: note: a response is missing where it lies within its bounds, which count as "
                  "planned in advance",
                  graph_.relation(marks_[0].vertex).span.place()));
}

void Design::choose_monitors(const graph::Graph& design, std::vector<std::string> lists) {
  if (lists.empty()) {
    for (const graph::Monitor& monitor : graph::find_monitors(design, {})) {
      const std::string variable = monitor.name.substr(0, monitor.name.find('['));
      if (std::ranges::count(responses_, variable, &Response::name) == 0) lists.push_back(monitor.name);
    }
  }
  std::vector<std::string> lacking;
  for (graph::Monitor& monitor : lists.empty() ? std::vector<graph::Monitor>{} : graph::find_monitors(graph_, lists)) {
    using enum graph::Monitor::Kind;
    const bool has_truth =
        monitor.kind == kDeviance ? has_deviance_ : monitor.kind == kConstant || forward_->has_value(monitor.vertex);
    (has_truth ? shared_.monitors : lacking).push_back(monitor.name);
    if (has_truth) monitors_.push_back(std::move(monitor));
  }
  if (lacking.empty()) return;
  warnings_.push_back(fmt::format("note: there is no true value for {}", text::listed(lacking)));
}

std::vector<std::vector<double>> Design::seen(graph::Values& values, std::size_t number) const {
  std::vector<std::vector<double>> all;
  all.reserve(responses_.size());
  for (const Response& response : responses_) {
    std::vector<double>& own = all.emplace_back(response.kept);
    const std::vector<graph::Operand>& defined = operands(response);
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (!response.is_seen[i]) continue;
      own[i] = values.read(defined[i]);
      if (std::isfinite(own[i])) continue;
      text::fail(graph_.variables[graph_.find_variable(response.name)].relation->span,
                 fmt::format("in set {}, `{}` comes out as {}", number,
                             graph::element_name(response.name, response.extents, i), own[i]),
                 {.help = "give true values with --at, or priors that hold only plausible values"});
    }
  }
  for (std::size_t i = 0; i < responses_.size(); ++i) {
    for (const Response::Censored& each : responses_[i].censored) {
      if (!responses_[i].seen_at[each.rule].contains(all[each.flag][each.flag_offset]))
        all[i][each.offset] = data::kMissing;
    }
  }
  for (const Mark& mark : marks_) {
    const auto [law, datum] = values.passing_factor(mark.vertex);
    if (law.log_density(datum) == 0) all[mark.response][mark.offset] = data::kMissing;
  }
  return all;
}

std::vector<double> Design::truth(graph::Values& values, const std::vector<std::vector<double>>& seen) const {
  const auto deviance = [&] {
    double sum = 0;
    for (std::size_t i = 0; i < responses_.size(); ++i) {
      const std::vector<graph::Operand>& defined = operands(responses_[i]);
      for (std::size_t k = 0; k < defined.size(); ++k) {
        if (std::isnan(seen[i][k]) || defined[k] < 0 || !graph_.is_unknown(defined[k])) continue;
        const auto [law, x] = values.passing_factor(defined[k]);
        sum -= 2 * law.log_density(x);
      }
    }
    return sum;
  };
  std::vector<double> result;
  result.reserve(monitors_.size());
  for (const graph::Monitor& monitor : monitors_) {
    using enum graph::Monitor::Kind;
    result.push_back(monitor.kind == kConstant   ? monitor.constant
                     : monitor.kind == kDeviance ? deviance()
                                                 : values.read(monitor.vertex));
  }
  return result;
}

std::vector<double> Design::truth(std::size_t number, std::uint64_t seed) const {
  graph::Values values = forward_->draw(number, seed);
  return truth(values, seen(values, number));
}

SimulatedSet Design::draw(std::size_t number, std::uint64_t seed) const {
  graph::Values values = forward_->draw(number, seed);
  std::vector<std::vector<double>> drawn = seen(values, number);
  SimulatedSet set{{}, truth(values, drawn)};
  for (std::size_t i = 0; i < responses_.size(); ++i) {
    Array& response = set.data[responses_[i].name] = array_of(std::move(drawn[i]), responses_[i].extents);
    if (shared_.levels.contains(responses_[i].name)) response.levels = shared_.levels.at(responses_[i].name);
  }
  return set;
}

void Design::require_drawable(std::size_t sets, std::uint64_t seed) const {
  if (sets < 1 || sets > Simulator::kMostSets)
    text::fail(fmt::format("the number of sets is {}, but must be from 1 to {}", sets, Simulator::kMostSets));
  for (std::size_t number = 1; number <= sets; ++number) static_cast<void>(truth(number, seed));
}

}  // namespace manychain::study
