#include "host/api/compiled.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/bugs/parser.hpp"
#include "host/data/formats.hpp"
#include "host/graph/build.hpp"
#include "host/lower/lower.hpp"
#include "host/start/start.hpp"
#include "manychain/errors.hpp"

namespace manychain::api {
namespace {

data::Arrays from_memory(const Arrays& arrays) {
  data::Arrays result;
  for (const auto& [name, given] : arrays) {
    const text::SourcePtr source = text::make_source("<memory>", name);
    data::Array array{{given.extents.begin(), given.extents.end()},
                      given.values,
                      true,
                      {source.get(), 0, source->text.size()},
                      source};
    if (given.extents.empty())
      array.extents = {static_cast<int>(std::min(given.values.size(), data::kMaxElements + 1))};
    if (std::ranges::min(array.extents) < 0 || data::element_count(array.extents) != given.values.size() ||
        given.values.size() > data::kMaxElements) {
      text::fail(fmt::format("`{}` has {}, but is meant to be {} of at most {} elements", name,
                             text::counted(given.values.size(), "value"), data::describe(array.extents),
                             data::kMaxElements));
    }
    result.emplace(name, std::move(array));
  }
  return result;
}

std::vector<run::Tunable> tunables_of(const Compiled& compiled) {
  using Kind = run::Tunable::Kind;
  std::vector<run::Tunable> tunables;
  for (std::size_t id = 0; id < compiled.plan.groups.size(); ++id) {
    const plan::Group& group = compiled.plan.groups[id];
    const int width = plan::tallies_per_target(group);
    const Kind scalar = group.method == plan::Method::kMetropolis ? Kind::kMetropolis : Kind::kSlice;
    for (int target = 0; target < group.targets() && width > 0; ++target) {
      tunables.push_back({group.size > 1 ? Kind::kBlock : scalar, compiled.layout.first_tallies[id] + target * width,
                          group.size, group.members_of(target)[0],
                          compiled.plan.flow && compiled.plan.flow->parts[id] == plan::Flow::Part::kMoved});
    }
  }
  return tunables;
}

}  // namespace

Problem read_problem(const Sources& sources) {
  auto program = std::make_shared<const bugs::Program>(bugs::parse_model(sources.model));
  Problem problem;
  const auto read = [&](const text::SourcePtr& source) {
    return data::read_arrays(source, sources.array_order, problem.warnings);
  };
  data::Arrays data;
  for (const text::SourcePtr& source : sources.data) data::merge(data, read(source));
  data::merge(data, from_memory(sources.arrays));
  const std::vector<std::string> on_reading = problem.warnings;
  try {
    problem.graph = graph::build_graph(std::move(program), std::move(data), problem.warnings);
  } catch (const InputError& error) {
    // How the files were read, such as an array's order or a skipped title, may be the cause.
    if (on_reading.empty()) throw;
    throw InputError(fmt::format("{}\n{}", error.what(), fmt::join(on_reading, "\n")));
  }
  for (const text::SourcePtr& source : sources.inits) {
    problem.inits.push_back(start::match_inits(problem.graph, read(source), problem.warnings));
  }
  for (const Arrays& arrays : sources.init_arrays)
    problem.inits.push_back(start::match_inits(problem.graph, from_memory(arrays), problem.warnings));
  problem.monitors = graph::find_monitors(problem.graph, sources.monitors);
  return problem;
}

Compiled compile(const Problem& problem, const RunOptions& options) {
  Compiled compiled;
  compiled.plan = plan::plan_sweep(problem.graph, problem.monitors, options);
  compiled.layout = plan::lay_out(problem.graph, compiled.plan, problem.monitors);
  compiled.code = codegen::generate(lower::lower(problem.graph, compiled.plan, compiled.layout, problem.monitors));
  return compiled;
}

run::Job make_job(const Problem& problem, const Compiled& compiled) {
  run::Job job;
  job.rows = compiled.layout.rows;
  job.reals = compiled.code.reals;
  job.indices = compiled.code.indices;
  for (const graph::Monitor& monitor : problem.monitors) job.names.push_back(monitor.name);
  job.impossible_tally = compiled.layout.impossible_tally;
  job.tunables = tunables_of(compiled);
  job.cost = compiled.plan.cost + 5.0 * job.rows.watched;
  if (const std::optional<plan::Flow>& flow = compiled.plan.flow) {
    job.flow = {plan::layout_of(*flow), compiled.layout.flow_tally, flow->cost / job.cost,
                std::ranges::count(flow->parts, plan::Flow::Part::kApart) == 0, flow->members[0]};
  }
  job.advice =
      "If the posterior has several modes, as a mixture's labels do, constrain it or monitor values that they share. "
      "If the chains only move slowly, centre the covariates, tighten vague priors, or ask for a longer run with "
      "--warmup and --draws.";
  if (compiled.plan.method != Method::kMcmc)
    job.draws = compiled.plan.method == Method::kImportance ? run::Draws::kImportance : run::Draws::kRejection;
  job.name_of = [&](int vertex) { return problem.graph.name(vertex); };
  job.load = [&](backend::Device& device) { return device.load(compiled.code.source); };
  if (compiled.plan.method == Method::kMcmc)
    job.load_for_teams = [&](backend::Device& device) { return device.load(codegen::for_teams(compiled.code.source)); };
  job.starts = [&](int count, std::uint64_t seed) {
    if (compiled.plan.method != Method::kMcmc)
      return std::vector(count, std::vector<double>(compiled.layout.rows.values));
    return start::find_starts(problem.graph, compiled.plan, compiled.layout, problem.inits, count, seed);
  };
  return job;
}

}  // namespace manychain::api
