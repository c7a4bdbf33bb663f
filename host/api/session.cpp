#include "host/api/session.hpp"

#include <fmt/format.h>

#include "host/api/checks/exclusions.hpp"
#include "host/api/checks/summarise.hpp"
#include "host/api/folds/refits.hpp"
#include "host/api/identity.hpp"
#include "host/api/paths.hpp"
#include "host/compiler/plan/explain.hpp"
#include "host/engine/run/partition.hpp"
#include "host/engine/run/shape.hpp"
#include "host/engine/run/stopwatch.hpp"
#include "host/io/output/claims.hpp"
#include "host/io/output/coda.hpp"
#include "host/system/folders.hpp"
#include "manychain/errors.hpp"

namespace manychain::api {

/// All that depends on the monitors. Its members refer to those before them.
struct Session::Program {
  Compiled compiled;
  run::Job job = {};
  checks::Checked checked = {};
  std::vector<std::vector<double>> states_at_end = {};  // the rows of some chains, if the evidence is wanted
  std::unique_ptr<States> states = {};
  std::unique_ptr<run::Recorder> recorder = {};
  std::unique_ptr<checkpoint::SavedRun> saved = {};
  std::unique_ptr<run::Runner> runner = {};

  /// Few runs need them.
  const States& states_of(const graph::Graph& graph) {
    if (!states) states = std::make_unique<States>(graph, compiled);
    return *states;
  }
};

namespace {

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

/// Where a release has changed what is possible, the chains start afresh.
std::optional<run::Handover> handover_of(std::optional<checkpoint::OtherChains> other, const States& states) {
  if (!other) return std::nullopt;
  run::Handover handover = std::move(other->handover);
  try {
    for (const std::vector<double>& elements : other->elements)
      handover.values.push_back(states.rows_for(to_arrays(other->unknowns, elements), {}));
  } catch (const InputError&) {
    handover.values.clear();
  }
  return handover;
}

/// A run that names no monitors goes on with those of its checkpoint.
std::filesystem::path source_of_monitors(const Problem& problem, const Output& output) {
  const bool resumes =
      output.resume && output.checkpoint_bytes == nullptr && std::filesystem::exists(output.checkpoint);
  return resumes && problem.has_default_monitors ? output.checkpoint : std::filesystem::path();
}

}  // namespace

void check_method(const RunOptions& options, const Keeping& keeping, Predict predict, bool has_criteria) {
  const Output& output = keeping.output;
  const Method method = options.method;
  const bool has_checks = has_criteria || predict != Predict::kNone;
  if (options.evidence && predict == Predict::kPrior)
    text::fail("--predict prior takes the observations out of the model, so there is no --evidence of them");
  if (weighs_draws(method) && (has_checks || saves_draws(output) || keeping.sink != nullptr || !output.report.empty()))
    text::fail("saved draws, reports and model checks need MCMC, since other methods weigh their draws");
  if (method == Method::kSmc && (!output.checkpoint.empty() || !keeping.restores.empty() || !output.report.empty())) {
    text::fail("checkpoints and reports need chains, and --method smc has particles",
               {.help = "use --method tempering"});
  }
}

Session::Session(const Problem& problem, RunOptions options, Keeping keeping)
    : problem_(problem), options_(std::move(options)), keeping_(std::move(keeping)) {
  const Output& output = keeping_.output;
  if (keeping_.sink == nullptr) check_output(problem, output);
  run::check_options(options_);
  check_method(options_, keeping_, problem.predict, !problem.extras.likelihoods.empty());
  const bool spools = saves_draws(output);
  if (options_.method == Method::kSmc) keeping_.output.checkpoint_bytes = nullptr;
  run::Stopwatch stopwatch;
  devices_ = keeping_.devices ? *keeping_.devices : run::open_devices(options_);
  if (spools) {
    spool_.emplace(!output.draws.empty()  ? output::folder_of(output.draws)
                   : !output.coda.empty() ? output::folder_of(output::index_file(output.coda))
                                          : system::temporary_root());
  }
  const std::filesystem::path saved =
      keeping_.restores.empty() ? source_of_monitors(problem, output) : keeping_.restores;
  std::vector<std::string> names;
  if (!saved.empty())
    names = checkpoint::monitors_in(saved, identity_of(problem, problem.monitors, options_, output),
                                    problem.monitors.size());
  program_ = prepare(names.empty() ? problem.monitors : graph::find_monitors(problem.graph, names));
  preparation_ = stopwatch.lap();

  Program& program = *program_;
  std::optional<run::Handover> handover;
  if (!keeping_.restores.empty() || has_checkpoint(output)) {
    program.saved = std::make_unique<checkpoint::SavedRun>(output, keeping_.restores, contents(program), options_);
    handover = handover_of(program.saved->other_chains(), program.states_of(problem.graph));
  }
  program.runner = std::make_unique<run::Runner>(program.job, options_, *devices_, program.recorder.get(),
                                                 program.saved.get(), std::move(handover));
}

Session::~Session() = default;

run::Runner& Session::runner() const { return *program_->runner; }
const run::Job& Session::job() const { return program_->job; }
const run::Selection& Session::selection() const { return program_->recorder->recording().selection; }
const std::vector<graph::Monitor>& Session::monitors() const { return program_->compiled.monitors; }

std::unique_ptr<Session::Program> Session::prepare(std::vector<graph::Monitor> monitors) {
  auto made = std::make_unique<Program>(Program{compile(problem_, options_, std::move(monitors))});
  Program& program = *made;
  program.job = make_job(problem_, program.compiled);
  const Output& output = keeping_.output;
  program.job.fewest_chains = std::min(output.chains.value_or(0), 1 << 24);
  run::Recorder::Wishes wishes{spool_ ? &*spool_ : keeping_.sink,
                               output.thin,
                               output.chains,
                               options_.draws.has_value(),
                               !output.report.empty(),
                               nullptr};
  constexpr int kMostPointwise = 20'000;
  const auto checks = static_cast<int>(problem_.extras.predictions.size() + problem_.extras.likelihoods.size());
  if (output.in_memory && output.pointwise.value_or(checks <= kMostPointwise)) wishes.further_values = checks;
  wishes.may_be_cut_short = output.in_memory;
  wishes.on_finish = [this, &program](run::Ensemble& chains) {
    if (options_.evidence)
      program.states_at_end = chains.values(chains.spread(std::min(run::kExplorers, chains.shape().chains)));
    program.checked = checks::summarise(problem_.extras, program.job, options_, chains);
    if (keeping_.output.report.empty()) return;
    material_.rates = acceptance_rates(program.job, chains);
    material_.samples.clear();
    for (int i = 0; i < std::min<std::ptrdiff_t>(std::ssize(program.job.names), report::kMostSampled); ++i)
      material_.samples.push_back(run::sample_of(chains, i, report::kSampleSize));
  };
  wishes.afterwards = [this, &program](run::Ensemble& chains, Summary& summary, bool may_advance) {
    program.checked.lacks_draws = program.checked.lacks_draws && may_advance;
    checks::complete(std::move(program.checked), problem_.extras, program.job, options_, chains, summary);
    if (summary.criteria)
      checks::withhold_exclusions(problem_.graph, program.compiled.plan, program.compiled.layout,
                                  chains.read(run::Slab{0, 1}), problem_.extras, *summary.criteria);
  };
  wishes.falls_short = [this](const Summary& summary) {
    try {
      return output::falls_short(draws(summary), summary);
    } catch (const MachineError&) {
      return false;  // writing the files reports it
    }
  };
  program.recorder = std::make_unique<run::Recorder>(program.job, std::move(wishes));
  return made;
}

checkpoint::Contents Session::contents(Program& program) {
  const States& states = program.states_of(problem_.graph);
  return {identity_of(problem_, program.compiled.monitors, options_, keeping_.output),
          program.job,
          states.unknowns(),
          [&states](std::span<const double> rows) { return states.elements(rows); },
          program.recorder->recording(),
          spool_ ? &*spool_ : nullptr};
}

void Session::add_seconds(Summary& summary) const {
  summary.seconds.compile += preparation_;
  summary.seconds.total += preparation_;
}

void Session::aim_at(double ess) {
  run::check_options({.ess = ess});
  options_.ess = ess;
  options_.draws.reset();
}

Summary Session::summarise() {
  Summary summary = runner().summarise_all();
  problem_.labelling.apply(summary);
  add_seconds(summary);
  return summary;
}

Summary Session::finish() {
  Summary summary = runner().finish();
  problem_.labelling.apply(summary);
  if (program_->saved && program_->saved->failure())
    summary.unsaved.push_back("the checkpoint is not saved: " + program_->saved->failure().value_or(""));
  if (options_.evidence && summary.log_evidence) {
    qualify_evidence(problem_.graph, program_->compiled, program_->states_at_end, summary);
    for (const std::string& warning : summary.evidence_warnings) {
      if (options_.on_message) options_.on_message("warning: " + warning);
    }
  }
  add_seconds(summary);
  if (problem_.refits) folds::add_refits(problem_, options_, summary);
  if (!keeping_.output.report.empty()) {
    material_.traces = program_->recorder->recording().traces;
    material_.model = problem_.graph.program->source;
    material_.plan = plan::explain(problem_.graph, program_->compiled.plan);
  }
  write_files(summary);
  return summary;
}

/// Other monitors seldom change more than the rows of what is derived, and the tuning then stays.
void Session::monitor(const std::vector<std::string>& lists) {
  if (has_checkpoint(keeping_.output))
    text::fail("the monitors of a run with `Output::checkpoint` are fixed", {.help = "call `save` instead"});
  run::Stopwatch stopwatch;
  std::unique_ptr<Program> next = prepare(graph::find_monitors(problem_.graph, lists));
  const run::Ensemble& chains = runner().chains();
  const plan::Layout& from = program_->compiled.layout;
  const plan::Layout& to = next->compiled.layout;
  run::Handover handover{run::shape_of(next->job, options_, chains.shape().chains), chains.sweeps()};
  handover.shape.superchains = chains.shape().superchains;
  handover.shape.team = chains.shape().team;
  handover.is_on_gpu = runner().state().warmup.belongs_on_gpu;
  const auto is_active = [](plan::Use use) { return use == plan::Use::kActive; };
  handover.are_final = runner().state().warmup.stage != run::WarmupState::Stage::kExploring;
  if (!(options_.is_scripted && chains.sweeps() > 0) &&
      program_->compiled.exchangeable != next->compiled.exchangeable) {
    // They started in one order, which a monitor may now tell from the others.
    handover.sweeps = 0;
  } else if (!runner().has_ended_warmup_stuck() && runner().state().warmup.rungs == 1 &&
             std::ranges::equal(program_->compiled.plan.uses, next->compiled.plan.uses, {}, is_active, is_active) &&
             from.first_forward_site == to.first_forward_site && from.rows.tallies == to.rows.tallies) {
    handover.values = chains.values(chains.spread(chains.shape().chains));
    for (std::vector<double>& rows : handover.values) {
      rows.resize(to.first_forward_site);
      rows.resize(to.rows.values);
    }
    handover.state = std::make_unique<run::State>(runner().state().without_monitors());
  } else {
    const std::vector<Arrays> named = states();
    const auto fresh = next->job.starts(1, options_.seed);
    for (const Arrays& state : named)
      handover.values.push_back(next->states_of(problem_.graph).rows_for(state, fresh[0]));
  }
  runner().forget_draws();
  preparation_ += stopwatch.lap();
  next->runner =
      std::make_unique<run::Runner>(next->job, options_, *devices_, next->recorder.get(), nullptr, std::move(handover));
  program_ = std::move(next);
}

std::vector<Arrays> Session::states() const {
  const States& states = program_->states_of(problem_.graph);
  const run::Ensemble& chains = runner().chains();
  std::vector<Arrays> all;
  for (const std::vector<double>& rows : chains.values(chains.spread(chains.shape().chains)))
    all.push_back(to_arrays(states.unknowns(), states.elements(rows)));
  return all;
}

Snapshot Session::snapshot(int chains) const {
  const run::Ensemble& all = runner().chains();
  if (chains < 1 || chains > all.shape().chains)
    text::fail(fmt::format("{} are wanted, but there are {}", text::counted(chains, "chain"), all.shape().chains));
  constexpr std::uint64_t kOddStep = 0x9E3779B97F4A7C15;
  return {problem_.graph, program_->compiled, all.values(run::counting(0, chains)),
          ~options_.seed + kOddStep * static_cast<std::uint64_t>(all.sweeps())};
}

void Session::set_states(const std::vector<Arrays>& states) {
  const run::Ensemble& chains = runner().chains();
  const int count = chains.shape().chains;
  if (states.empty() || std::ssize(states) > count)
    text::fail(
        fmt::format("there are {} for {}", text::counted(states.size(), "state"), text::counted(count, "chain")));
  std::vector<std::vector<double>> values = chains.values(chains.spread(count));
  for (std::size_t chain = 0; chain < values.size(); ++chain)
    values[chain] = program_->states_of(problem_.graph).rows_for(states[chain * states.size() / count], values[chain]);
  runner().set_values(std::move(values));
}

void Session::save(const std::filesystem::path& file) {
  output::Claims claims;
  for (const std::string& input : problem_.files) claims.read(input);
  claims.write(file);
  checkpoint::check_replaceable(file);
  runner().bring_up_to_date();
  checkpoint::write_run(file, contents(*program_), runner().state(), runner().chains());
}

}  // namespace manychain::api
