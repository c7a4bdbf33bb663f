#include "bindings/common/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bindings/common/messages.hpp"
#include "manychain/errors.hpp"

namespace manychain::bindings {
namespace {

std::size_t count_of_sets(double sets) {
  if (!(sets >= 1 && sets <= Simulator::kMostSets && sets == std::floor(sets)))
    throw InputError(fmt::format("`sets` takes a whole number from 1 to {}, not {}", Simulator::kMostSets, sets));
  return static_cast<std::size_t>(sets);
}

void refuse_unused_arguments(const Request& request) {
  const ModelFiles& files = request.files;
  const Output& output = request.output;
  if (files.predict != Predict::kNone || files.criteria || files.summed_criteria || files.refits.folds ||
      files.refits.leave_out || files.refits.loo || !output.draws.empty() || !output.coda.empty() || output.thin ||
      output.chains || output.checkpoint_seconds || !output.summaries.empty() || !request.options.quantiles.empty())
    throw InputError("a simulation saves no draws, and makes no predictions, criteria or summaries of single fits");
}

}  // namespace

Simulated simulate(const Request& request, const Simulation& how, double sets) {
  const std::size_t count = count_of_sets(sets);
  refuse_unused_arguments(request);
  const Simulator simulator = Simulator::load(request.files, how);
  Simulated result{{}, simulator.names(), {}};
  std::ranges::for_each(simulator.warnings(),
                        sorting_messages(request, [&](const std::string& text) { result.warnings.push_back(text); }));
  result.sets.reserve(count);
  for (std::size_t number = 1; number <= count; ++number)
    result.sets.push_back(simulator.draw(number, request.options.seed));
  return result;
}

Studied study(const Request& request, const Simulation& how, double sets, const std::string& table) {
  const auto worded = [&](const auto& text) { return reworded(text, request.language); };
  const std::size_t count = count_of_sets(sets);
  refuse_unused_arguments(request);
  const Simulator simulator = Simulator::load(request.files, how);
  std::vector<std::string> warnings;
  RunOptions options = request.options;
  options.on_message = sorting_messages(request, [&](const std::string& text) { warnings.push_back(text); });
  std::ranges::for_each(simulator.warnings(), options.on_message);
  const Output& output = request.output;
  Study result = simulator.study(count, options, {output.report, table, output.checkpoint, output.resume});
  for (Study::Failure& failure : result.failures) failure.message = worded(failure.message);
  for (const std::string& text : result.unsaved) warnings.push_back(worded(text));
  return {to_json(result), to_table(result), std::move(warnings)};
}

}  // namespace manychain::bindings
