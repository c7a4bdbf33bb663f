#include "manychain/batch.hpp"

#include "host/api/batch/populations.hpp"
#include "manychain/errors.hpp"

namespace manychain {

BatchTotals run_batch(const ModelFiles& shared, const DataSets& sets, const RunOptions& options,
                      const BatchOutput& /*output*/, const std::function<void(const BatchFit&)>& take) {
  const api::Sources common = api::read_sources(shared);
  BatchTotals totals;
  const auto fit = [&](api::batch::Seat& seat) {
    BatchFit outcome{seat.position, ""};
    try {
      DataSet set = sets.at(seat.position);
      outcome.name = set.name;
      api::Sources sources = common;
      for (const std::filesystem::path& file : set.files) sources.data.push_back(text::read_source(file));
      sources.arrays.merge(set.arrays);
      const api::Problem problem = api::read_problem(sources);
      outcome.warnings = problem.warnings;
      outcome.summary = seat.open(problem)->finish();
    } catch (const InputError& error) {
      outcome.error = error.what();
    }
    return outcome;
  };
  totals.interrupted = !api::batch::run_populations(sets.count, options, fit, [&](const BatchFit& outcome) {
    ++(!outcome.summary ? totals.refused : outcome.summary->converged ? totals.converged : totals.unconverged);
    if (take) take(outcome);
  });
  return totals;
}

DataSets data_sets_in(std::vector<std::filesystem::path> files) {
  const auto kept = std::make_shared<const std::vector<std::filesystem::path>>(std::move(files));
  return {kept->size(), [kept](std::size_t i) { return DataSet{kept->at(i).string(), {kept->at(i)}}; }};
}

std::string to_table(const BatchFit& fit) {
  return fit.name + "\n" + (fit.summary ? to_table(*fit.summary) : fit.error.value_or("") + "\n") + "\n";
}

}  // namespace manychain
