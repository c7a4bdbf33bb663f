// From files and arrays to the graph, its monitors and its initial values.
#include <fmt/format.h>

#include <algorithm>

#include "host/api/checks/components.hpp"
#include "host/api/compiled.hpp"
#include "host/api/data_use.hpp"
#include "host/api/folds/plan.hpp"
#include "host/api/identity.hpp"
#include "host/api/inputs.hpp"
#include "host/compiler/graph/build.hpp"
#include "host/compiler/propriety/propriety.hpp"
#include "host/io/data/formats.hpp"
#include "manychain/errors.hpp"

namespace manychain::api {
namespace {

std::vector<graph::Monitor> find_monitors(const Problem& problem, const std::vector<std::string>& lists) {
  try {
    return graph::find_monitors(problem.graph, lists);
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    for (const auto& [name, levels] : problem.labelling.factors) {
      for (std::size_t i = 0; i < levels.size(); ++i) {
        if (message.find(fmt::format("`{}` is not in the data", levels[i])) == std::string_view::npos) continue;
        text::fail(fmt::format("--monitor takes codes, and not labels such as `{}`", levels[i]),
                   {.help = fmt::format("write {}, its code in `{}`", i + 1, name)});
      }
    }
    throw;
  }
}

}  // namespace

data::Arrays from_memory(const Arrays& arrays, const std::string& origin) {
  data::Arrays result;
  for (const auto& [name, given] : arrays) {
    const text::SourcePtr source = text::make_source(origin, name);
    data::Array array{{given.extents.begin(), given.extents.end()},
                      given.values,
                      true,
                      {source.get(), 0, source->text.size()},
                      source};
    const std::size_t size = given.text.empty() ? given.values.size() : given.text.size();
    if (given.extents.empty()) array.extents = {static_cast<int>(std::min(size, data::kMaxElements + 1))};
    if (std::ranges::min(array.extents) < 0 || data::element_count(array.extents) != size ||
        size > data::kMaxElements) {
      text::fail(fmt::format("`{}` has {}, but is meant to be {} of at most {} elements", name,
                             text::counted(size, "value"), data::describe(array.extents), data::kMaxElements));
    }
    if (given.text.empty()) {
      array.levels = given.levels;
    } else {
      array.as_text = std::make_shared<const data::Text>(data::Text{array.extents, given.text, given.levels});
    }
    if (given.fault || array.as_text)
      array.spoil({array.origin, fmt::format("`{:.40}` {}", name, given.fault.value_or("is text"))});
    array.is_from_memory = true;
    array.members.insert(given.members.begin(), given.members.end());
    result.emplace(name, std::move(array));
  }
  return result;
}

Sources read_sources(const ModelFiles& files) {
  Sources sources{.model = files.text
                               ? text::make_source(files.model.empty() ? "<model>" : files.model.string(), *files.text)
                               : text::read_source(files.model),
                  .monitors = files.monitors,
                  .arrays = files.arrays,
                  .init_arrays = files.init_arrays,
                  .array_order = files.array_order,
                  .predict = files.predict,
                  .criteria = files.criteria || files.summed_criteria || folds::are_wanted(files.refits),
                  .summed_criteria = files.summed_criteria,
                  .data_seed = files.data_seed,
                  .dialect = files.dialect,
                  .refits = files.refits,
                  .levels = files.levels};
  for (const std::filesystem::path& path : files.data) sources.data.push_back(text::read_source(path));
  for (const std::filesystem::path& path : files.inits) sources.inits.push_back(text::read_source(path));
  return sources;
}

Problem read_problem(const Sources& sources) {
  Problem problem;
  problem.files = {sources.model->name};
  for (const auto* files : {&sources.data, &sources.own.files, &sources.inits}) {
    for (const text::SourcePtr& source : *files) problem.files.push_back(source->name);
  }
  auto [program, usage, data, data_files, own_inits, factors] = read_inputs(sources, problem.warnings);
  problem.data_digest = digest_of_arrays(data) + (sources.data_seed != 0 ? fmt::to_string(sources.data_seed) : "");
  problem.predict = sources.predict;
  folds::Planner refits(sources, *program, usage, data);
  const std::vector<std::string> on_reading = problem.warnings;
  std::unique_ptr<graph::Builder> builder;
  try {
    builder =
        std::make_unique<graph::Builder>(std::move(program), std::move(data), problem.warnings, sources.data_seed);
    check_data_use(builder->graph(), usage.names, data_files, problem.warnings);
  } catch (const InputError& error) {
    // How the files were read, such as an array's order or a skipped title, may be the cause.
    if (on_reading.empty()) throw;
    throw InputError(fmt::format("{}\n{}", error.what(), fmt::join(on_reading, "\n")));
  }
  propriety::require_observed_descendants(builder->graph());
  problem.labelling = categories::label_variables(builder->graph(), factors);
  // The default monitors are chosen from the user's own model.
  std::vector<std::string> monitors = sources.monitors;
  if (monitors.empty() && (sources.predict != Predict::kNone || sources.criteria)) {
    for (const graph::Monitor& monitor : graph::find_monitors(builder->graph(), {})) monitors.push_back(monitor.name);
  }
  refits.find_factors(*builder);
  problem.extras = checks::add_checks(builder, sources.predict, sources.criteria);
  refits.take_likelihoods(problem.extras);
  problem.graph = std::move(*builder).take();
  if (sources.summed_criteria) checks::join_components(problem.graph, problem.extras);
  problem.refits = refits.finish(problem.extras, problem.warnings);
  for (const auto* warnings : {&problem.extras.prediction_warnings, &problem.extras.criteria_warnings}) {
    for (const std::string& warning : *warnings) problem.warnings.push_back("warning: " + warning);
  }
  const auto add_inits = [&](const data::Arrays& arrays) {
    problem.inits_digest += digest_of_arrays(arrays);
    problem.inits.push_back(start::match_inits(problem.graph, arrays, problem.warnings));
  };
  std::ranges::for_each(own_inits, add_inits);
  for (const text::SourcePtr& source : sources.inits)
    add_inits(data::read_arrays(source, sources.array_order, usage, problem.warnings));
  for (std::size_t i = 0; i < sources.init_arrays.size(); ++i)
    add_inits(from_memory(sources.init_arrays[i], fmt::format("<inits {}>", i + 1)));
  problem.monitors = find_monitors(problem, monitors);
  problem.has_default_monitors = sources.monitors.empty();
  return problem;
}

std::vector<graph::Monitor> Problem::watched_with(std::vector<graph::Monitor> others) const {
  std::vector<graph::Monitor> all = std::move(others);
  all.insert(all.end(), extras.predictions.begin(), extras.predictions.end());
  all.insert(all.end(), extras.likelihoods.begin(), extras.likelihoods.end());
  all.insert(all.end(), extras.held_out.begin(), extras.held_out.end());
  return all;
}

}  // namespace manychain::api
