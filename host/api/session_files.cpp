// The files that a session writes at its end.
#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>
#include <nlohmann/json.hpp>

#include "host/api/identity.hpp"
#include "host/api/session.hpp"
#include "host/io/output/claims.hpp"
#include "host/io/output/coda.hpp"
#include "host/io/report/summary_files.hpp"
#include "manychain/detail/words.hpp"
#include "manychain/errors.hpp"

namespace manychain::api {
namespace {

namespace fs = std::filesystem;

bool has_extension(const fs::path& file, std::string_view extension) {
  return boost::iequals(file.extension().string(), extension);
}

/// One line, or none if no parameter has labels.
std::string labels_as_json(const Summary& summary) {
  nlohmann::json labels;
  for (const Parameter& parameter : summary.parameters) {
    if (!parameter.labels.empty()) labels[parameter.name] = parameter.labels;
  }
  return labels.empty() ? "" : labels.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

}  // namespace

void check_output(const Problem& problem, const Output& output) {
  if (output.thin.value_or(1) < 1 || output.chains.value_or(1) < 1)
    text::fail("--thin and --keep-chains must be at least 1");
  if ((output.thin || output.chains) && !saves_draws(output))
    text::fail("--thin and --keep-chains choose the draws to save, but none are", {.help = "add --output or --coda"});
  if ((output.resume || output.checkpoint_seconds) && output.checkpoint.empty())
    text::fail("--resume and --checkpoint-every need a checkpoint", {.help = "add --checkpoint FILE"});
  if (output.checkpoint_bytes != nullptr && !output.checkpoint.empty())
    text::fail("a fit goes on from its own state, and not from --checkpoint");
  if (!(output.checkpoint_seconds.value_or(0) >= 0)) text::fail("--checkpoint-every must be 0 or more seconds");
  if (has_extension(output.draws, ".nc")) {
    if (const std::optional<std::string> cause = output::why_no_netcdf()) throw MachineError(*cause);
  } else if (!output.draws.empty() && !has_extension(output.draws, ".csv")) {
    text::fail(fmt::format("cannot tell the format of {}", output.draws.string()), {.help = "end it in .csv or .nc"});
  }
  output::Claims claims;
  for (const std::string& file : problem.files) claims.read(file);
  for (const fs::path& file : {output.draws, output.report, output.checkpoint}) {
    if (!file.empty()) claims.write(file);
  }
  if (!output.resume && fs::exists(output.checkpoint)) claims.write(checkpoint::previous_of(output.checkpoint));
  report::claim_summaries(output.summaries, claims);
  if (!output.coda.empty()) claims.write_coda(output.coda);
}

output::Draws Session::draws(const Summary& summary) {
  if (!spool_ || selection().draws == 0)
    throw MachineError("no draws are saved, because the run ended " +
                       std::string(options_.method == Method::kSmc ? "before the posterior" : "in warm-up"));
  output::Draws result{{}, selection(), spool_->numbers(), about(summary)};
  for (const Parameter& parameter : summary.parameters) result.names.push_back(parameter.name);
  return result;
}

SavedDraws Session::saved_draws() {
  const run::Selection& saved = selection();
  if (!spool_ || saved.draws == 0) return {};
  const std::span<const double> numbers = spool_->numbers();
  std::size_t first = 0;
  const auto take = [&](const std::vector<graph::Monitor>& monitors) {
    Draws draws{{}, saved.chains, saved.draws, runner().warmup_sweeps() + 1, saved.thin, {}};
    if (std::cmp_greater(first + monitors.size(), saved.values)) return draws;
    for (const graph::Monitor& monitor : monitors) draws.names.push_back(monitor.name);
    draws.values.reserve(saved.draws * saved.chains * monitors.size());
    for (std::int64_t row = 0; row < saved.draws * saved.chains; ++row)
      std::ranges::copy(numbers.subspan(row * saved.values + first, monitors.size()), std::back_inserter(draws.values));
    first += monitors.size();
    return draws;
  };
  return {take(monitors()), take(problem_.extras.predictions), take(problem_.extras.likelihoods)};
}

output::About Session::about(const Summary& summary) const {
  output::About result;
  const auto note = [&](const char* key, const auto& value) { result.emplace_back(key, fmt::to_string(value)); };
  note("format", output::kDrawsFormat);
  note("inference_library", "manychain");
  note("inference_library_version", MANYCHAIN_VERSION);
  note("seed", summary.seed);
  note("backend", detail::word_for(summary.backend));
  note("sampler", detail::word_for(options_.sampler));
  note("scan", detail::word_for(options_.scan));
  note("length", options_.draws ? "fixed" : fmt::format("until an ESS of {}", options_.ess));
  note("chains_run", summary.chains);
  note("warmup", summary.warmup);
  note("draws_run", summary.draws);
  note("thin", selection().thin);
  note("converged", summary.converged);
  if (const std::string labels = labels_as_json(summary); !labels.empty()) note("labels", labels);
  return result;
}

void Session::write_files(Summary& summary) {
  const Output& output = keeping_.output;
  const bool was_stopped = summary.interrupted;
  if (was_stopped && !output.checkpoint.empty() && summary.unsaved.empty())
    summary.problems.push_back(fmt::format("It goes on from {} with --resume.", output.checkpoint.string()));

  // Having no draws yet is no failure if the run will go on from its checkpoint.
  const bool writes_draws = selection().draws > 0 || !has_checkpoint(output) || !was_stopped;
  const auto save = [&](const fs::path& file, const auto& write) {
    try {
      output::StagedFiles files;
      if (!file.empty()) write(files);
      files.commit();
    } catch (const MachineError& error) {
      summary.unsaved.push_back(fmt::format("{} is not saved: {}", file.string(), error.what()));
    }
  };
  save(writes_draws ? output.draws : "", [&](output::StagedFiles& files) {
    (has_extension(output.draws, ".nc") ? output::write_netcdf : output::write_csv)(files, output.draws,
                                                                                    this->draws(summary));
  });
  save(writes_draws ? output.coda : "", [&](output::StagedFiles& files) {
    const output::Draws draws = this->draws(summary);
    std::vector<output::Series> series;
    series.reserve(draws.names.size());
    for (std::size_t i = 0; i < draws.names.size(); ++i) {
      series.push_back({draws.names[i], draws.selection.draws, summary.warmup + 1, draws.selection.thin,
                        [&draws, i](std::int64_t draw, int chain) { return draws.at(draw, chain, i); }});
    }
    output::write_coda(files, output.coda, draws.selection.chains, series, draws.about);
  });
  save(output.report, [&](output::StagedFiles& files) {
    files.write(output.report, [&](std::ostream& stream) { stream << report::page(summary, material_); });
  });
  for (const fs::path& file : output.summaries)
    save(file, [&](output::StagedFiles& files) { report::write_summary(files, file, summary); });
}

}  // namespace manychain::api
