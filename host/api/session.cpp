#include "host/api/session.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>

#include "host/api/checks/exclusions.hpp"
#include "host/api/checks/summarise.hpp"
#include "host/api/identity.hpp"
#include "host/compiler/plan/explain.hpp"
#include "host/engine/run/driver.hpp"
#include "host/engine/run/shape.hpp"
#include "host/engine/run/stopwatch.hpp"
#include "host/io/checkpoint/saved_run.hpp"
#include "host/io/output/claims.hpp"
#include "host/io/output/coda.hpp"
#include "manychain/detail/words.hpp"
#include "manychain/errors.hpp"

namespace manychain::api {
namespace {

namespace fs = std::filesystem;

/// Slice and Gibbs updates have none.
std::vector<std::pair<std::string, double>> acceptance_rates(const run::Job& job, const run::Ensemble& chains) {
  const std::vector<double> tallies = chains.mean_tallies(job.plain_tallies());
  const double of_hmc = job.hmc ? tallies[job.hmc->first + kernels::HmcLayout::kAcceptance] : 0;
  std::vector<std::pair<std::string, double>> rates;
  if (of_hmc > 0) rates.emplace_back("Hamiltonian Monte Carlo", of_hmc);
  for (const run::Tunable& tunable : job.tunables) {
    if (tunable.kind != run::Tunable::Kind::kSlice && !(tunable.yields && of_hmc > 0))
      rates.emplace_back("Metropolis for " + job.name_of(tunable.label), tallies[tunable.first]);
  }
  return rates;
}

bool has_extension(const fs::path& file, std::string_view extension) {
  return boost::iequals(file.extension().string(), extension);
}

void check_output(const Problem& problem, const Output& output) {
  if (output.thin.value_or(1) < 1 || output.chains.value_or(1) < 1)
    text::fail("--thin and --keep-chains must be at least 1");
  if ((output.thin || output.chains) && output.draws.empty() && output.coda.empty())
    text::fail("--thin and --keep-chains choose the draws to save, but none are", {.help = "add --output or --coda"});
  if ((output.resume || output.checkpoint_seconds) && output.checkpoint.empty())
    text::fail("--resume and --checkpoint-every need a checkpoint", {.help = "add --checkpoint FILE"});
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
  if (!output.coda.empty()) claims.write_coda(output.coda);
}

}  // namespace

output::Draws Session::draws(const RunOptions& options) {
  if (!spool || selection.draws == 0) throw MachineError("no draws are saved, because the run ended in warm-up");
  output::Draws result{{}, selection, spool->numbers(), about(options)};
  for (const Parameter& parameter : summary.parameters) result.names.push_back(parameter.name);
  return result;
}

output::About Session::about(const RunOptions& options) const {
  output::About result;
  const auto note = [&](const char* key, const auto& value) { result.emplace_back(key, fmt::to_string(value)); };
  note("format", output::kDrawsFormat);
  note("inference_library", "manychain");
  note("inference_library_version", MANYCHAIN_VERSION);
  note("seed", summary.seed);
  note("backend", detail::word_for(summary.backend));
  note("sampler", detail::word_for(options.sampler));
  note("scan", detail::word_for(options.scan));
  note("length", options.draws ? "fixed" : fmt::format("until an ESS of {}", options.ess));
  note("chains_run", summary.chains);
  note("warmup", summary.warmup);
  note("draws_run", summary.draws);
  note("thin", selection.thin);
  note("converged", summary.converged);
  return result;
}

Session run_session(const Problem& problem, const RunOptions& options, const Keeping& keeping) {
  run::check_options(options);
  const bool has_checks = !problem.extras.predictions.empty() || !problem.extras.likelihoods.empty();
  if (options.method != Method::kMcmc &&
      (has_checks || keeping.spool_folder || keeping.sink != nullptr || keeping.for_report))
    text::fail("saved draws, reports and model checks need MCMC, since other methods weigh their draws");
  run::Stopwatch stopwatch;
  const std::shared_ptr<backend::Device> device = run::open_device(options);
  const Compiled compiled = compile(problem, options);
  const run::Job job = make_job(problem, compiled);
  const double preparation = stopwatch.lap();

  Session session;
  checks::Checked checked;
  run::Recorder::Wishes wishes{
      keeping.sink, keeping.thin, keeping.chains, keeping.for_report, [&](run::Ensemble& chains) {
        checked = checks::summarise(problem.extras, job, options, chains);
        if (!keeping.for_report) return;
        session.material.rates = acceptance_rates(job, chains);
        for (int i = 0; i < std::min<std::ptrdiff_t>(std::ssize(job.names), report::kMostSampled); ++i)
          session.material.samples.push_back(run::sample_of(chains, i, report::kSampleSize));
      }};
  wishes.afterwards = [&](run::Ensemble& chains, Summary& summary) {
    checks::complete(std::move(checked), problem.extras, job, options, chains, summary);
    if (summary.criteria)
      checks::withhold_exclusions(problem.graph, compiled.plan, compiled.layout, chains.read(run::Slab{0, 1}),
                                  *summary.criteria);
  };
  if (keeping.spool_folder) wishes.sink = &session.spool.emplace(*keeping.spool_folder);
  run::Recorder recorder(job, std::move(wishes));
  std::optional<checkpoint::SavedRun> saved;
  if (const Output* output = keeping.checkpoint) {
    saved.emplace(*output, identity_of(problem, options, *output), job, options, recorder.recording(),
                  session.spool ? &*session.spool : nullptr);
  }
  session.summary = run::drive(job, options, device, &recorder, saved ? &*saved : nullptr);
  if (saved && saved->failure())
    session.summary.unsaved.push_back("the checkpoint is not saved: " + saved->failure().value_or(""));
  session.summary.seconds.compile += preparation;
  session.summary.seconds.total += preparation;
  session.selection = recorder.recording().selection;
  session.material.traces = recorder.recording().traces;
  session.material.model = problem.graph.program->source;
  if (keeping.for_report) session.material.plan = plan::explain(problem.graph, compiled.plan);
  return session;
}

Summary run_and_save(const Problem& problem, const RunOptions& options, const Output& output) {
  check_output(problem, output);
  Keeping keeping{
      {}, output.thin, output.chains, !output.report.empty(), output.checkpoint.empty() ? nullptr : &output};
  if (!output.coda.empty()) keeping.spool_folder = output::folder_of(output::index_file(output.coda));
  if (!output.draws.empty()) keeping.spool_folder = output::folder_of(output.draws);
  Session session = run_session(problem, options, keeping);
  const bool was_stopped = session.summary.interrupted;
  if (was_stopped && !output.checkpoint.empty() && session.summary.unsaved.empty())
    session.summary.problems.push_back(fmt::format("It goes on from {} with --resume.", output.checkpoint.string()));

  // Having no draws yet is no failure if the run will go on from its checkpoint.
  const bool saves_draws = session.selection.draws > 0 || output.checkpoint.empty() || !was_stopped;
  const auto save = [&](const fs::path& file, const auto& write) {
    try {
      output::StagedFiles files;
      if (!file.empty()) write(files);
      files.commit();
    } catch (const MachineError& error) {
      session.summary.unsaved.push_back(fmt::format("{} is not saved: {}", file.string(), error.what()));
    }
  };
  save(saves_draws ? output.draws : "", [&](output::StagedFiles& files) {
    (has_extension(output.draws, ".nc") ? output::write_netcdf : output::write_csv)(files, output.draws,
                                                                                    session.draws(options));
  });
  save(saves_draws ? output.coda : "", [&](output::StagedFiles& files) {
    const output::Draws draws = session.draws(options);
    std::vector<output::Series> series;
    for (std::size_t i = 0; i < draws.names.size(); ++i) {
      series.push_back({draws.names[i], draws.selection.draws, session.summary.warmup + 1, draws.selection.thin,
                        [&draws, i](std::int64_t draw, int chain) { return draws.at(draw, chain, i); }});
    }
    output::write_coda(files, output.coda, draws.selection.chains, series, draws.about);
  });
  save(output.report, [&](output::StagedFiles& files) {
    files.write(output.report,
                [&](std::ostream& stream) { stream << report::page(session.summary, session.material); });
  });
  return std::move(session.summary);
}

}  // namespace manychain::api
