// The commands after a `compile` only describe one run, which is made when its model is replaced or the script ends.
// So an iteration is one joint draw, whichever command writes it. The iterations before the first monitor stand for
// warm-up, whose length is chosen as usual.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <list>
#include <set>

#include "host/api/data_use.hpp"
#include "host/api/script/commands.hpp"
#include "host/api/script/traces.hpp"
#include "host/api/session.hpp"
#include "host/io/data/formats.hpp"
#include "host/io/output/claims.hpp"
#include "manychain/errors.hpp"
#include "manychain/tools.hpp"

namespace manychain::script {
namespace {

namespace fs = std::filesystem;
using Kind = Command::Kind;

/// One step of SplitMix64, so that near inputs give unrelated seeds.
std::uint64_t mixed(std::uint64_t seed, std::uint64_t more) {
  std::uint64_t x = (seed ^ more) + 0x9E3779B97F4A7C15;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

/// Refuses a `coda` that could not be written, or would write over another file, before anything runs.
void claim_files(const Script& script) {
  output::Claims claims;
  for (const text::SourcePtr& source : script.sources) claims.read(source->name);
  for (const Command& command : script.commands) {
    if (command.kind == Kind::kModel || command.kind == Kind::kData || command.kind == Kind::kInits)
      claims.read(command.file);
  }
  std::set<fs::path> stems;
  for (const Command& command : script.commands) {
    if (command.kind != Kind::kCoda || !stems.insert(output::real_stem(command.file)).second) continue;
    try {
      claims.write_coda(command.file);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", command.span.place(), error.what()));
    }
  }
}

struct Coda {
  const Command* command = nullptr;
  std::vector<Trace*> traces = {};
  std::int64_t end = 0;
};

/// What the script has asked of one compiled model.
struct Run {
  api::Problem problem;
  std::int64_t chains = 1;
  std::uint64_t seed = 0;
  std::vector<double> seeds_in_inits = {};
  std::int64_t iterations = 0;
  std::list<Trace> traces = {};
  std::vector<Trace*> active = {};
  std::vector<Coda> codas = {};

  [[nodiscard]] bool has_draws() const { return !traces.empty() && traces.front().start < iterations; }
};

class Interpreter {
 public:
  explicit Interpreter(RunOptions options) : options_(std::move(options)), next_seed_(options_.seed) {
    sources_.later_data_replace = true;
    sources_.dialect = Dialect::kJags;
  }

  std::vector<Summary> run(const std::vector<Command>& commands) {
    try {
      for (const Command& command : commands) {
        if (!stopped_) obey(command);
      }
      if (run_ && summaries_.empty() && run_->codas.empty()) {
        for (Trace* trace : run_->active) trace->end = run_->iterations;
      }
      finish_run();
    } catch (...) {
      salvage();
      throw;
    }
    return std::move(summaries_);
  }

 private:
  /// The commands before one that fails keep their effect. Their summaries cannot be returned, so they are told.
  void salvage() {
    finish_run();
    for (const Summary& summary : summaries_) {
      tell({to_table(summary)});
      if (!summary.converged) tell({"warning: the run has not converged, so do not rely on its figures"});
      tell(summary.problems);
      for (const std::string& failure : summary.unsaved) tell({"error: " + failure});
    }
  }

  void obey(const Command& command) {
    switch (command.kind) {
      case Kind::kModel:
      case Kind::kClearModel:
        finish_run();
        sources_.model = command.kind == Kind::kModel ? text::read_source(command.file) : nullptr;
        return;
      case Kind::kData:
        return sources_.data.push_back(text::read_source(command.file));
      case Kind::kClearData:
        return sources_.data.clear();
      case Kind::kCompile:
        return compile(command);
      case Kind::kInits:
        return add_inits(run_for(command), text::read_source(command.file));
      case Kind::kInitialize:
      case Kind::kUpdate:
        run_for(command).iterations += command.kind == Kind::kUpdate ? command.number : 0;
        return;
      case Kind::kMonitor:
        return monitor(run_for(command), command);
      case Kind::kUnmonitor:
        return unmonitor(run_for(command), command);
      case Kind::kCoda:
        return plan_coda(run_for(command), command);
      case Kind::kSeed:
        next_seed_ = command.number;
        if (run_ && !run_->has_draws()) run_->seed = take_seed();
    }
  }

  Run& run_for(const Command& command) {
    if (!run_)
      text::fail(command.span, "this needs a compiled model", {.help = "put `model in` and `compile` before it"});
    return *run_;
  }

  void tell(const std::vector<std::string>& lines) const {
    if (options_.on_message) std::ranges::for_each(lines, options_.on_message);
  }

  /// A model that is compiled again gets new draws, unless the seed is set again.
  std::uint64_t take_seed() { return std::exchange(next_seed_, mixed(next_seed_, 0)); }

  void compile(const Command& command) {
    if (!sources_.model) text::fail(command.span, "there is no model to compile", {.help = "put `model in` before it"});
    finish_run();
    tell(run_.emplace(Run{api::read_problem(sources_), command.number, take_seed()}).problem.warnings);
  }

  /// Scripts that run side by side, to be joined later, may differ only in these seeds.
  void add_inits(Run& run, const text::SourcePtr& source) const {
    std::vector<std::string> warnings;
    data::Arrays arrays =
        data::read_arrays(source, ArrayOrder::kAuto, api::usage_of(*run.problem.graph.program), warnings);
    for (const char* name : {".RNG.seed", ".RNG.state", ".RNG.name"}) {
      if (const auto entry = arrays.extract(name))
        std::ranges::copy(entry.mapped().values, std::back_inserter(run.seeds_in_inits));
    }
    run.problem.inits.push_back(start::match_inits(run.problem.graph, arrays, warnings));
    tell(warnings);
  }

  /// As in JAGS, a command on a variable that is not there only warns.
  std::vector<graph::Monitor> monitors_of(const Run& run, const Command& command) const {
    try {
      return graph::find_monitors(run.problem.graph, {command.subject});
    } catch (const InputError& error) {
      const std::string_view cause = error.what();
      const std::size_t begin = cause.find("error: ") + std::size("error:");
      skip(command, cause.substr(begin, cause.find('\n') - begin));
      return {};
    }
  }

  void skip(const Command& command, std::string_view cause) const {
    tell({text::warning(command.span, fmt::format("this is skipped: {}", cause))});
  }

  /// By its values, so that `x[1, ]` finds `x[1,1:2]`. It is null if there is none.
  static Trace* active_trace(const Run& run, const std::vector<graph::Monitor>& monitors) {
    const auto found = std::ranges::find_if(run.active, [&](const Trace* trace) {
      return std::ranges::equal(trace->monitors, monitors, {}, &graph::Monitor::name, &graph::Monitor::name);
    });
    return found == run.active.end() ? nullptr : *found;
  }

  void monitor(Run& run, const Command& command) const {
    std::vector<graph::Monitor> monitors = monitors_of(run, command);
    if (monitors.empty()) return;
    if (active_trace(run, monitors) != nullptr) return skip(command, "it is monitored already");
    run.active.push_back(&run.traces.emplace_back(Trace{std::move(monitors), run.iterations, command.number}));
  }

  void unmonitor(Run& run, const Command& command) const {
    const std::vector<graph::Monitor> monitors = monitors_of(run, command);
    if (!monitors.empty() && std::erase(run.active, active_trace(run, monitors)) == 0)
      skip(command, "there is no such monitor");
  }

  void plan_coda(Run& run, const Command& command) const {
    Coda coda{&command, run.active, run.iterations};
    if (command.subject != "*") coda.traces = {active_trace(run, monitors_of(run, command))};
    std::erase_if(coda.traces, [&](const Trace* trace) { return trace == nullptr || trace->start == coda.end; });
    if (coda.traces.empty()) return tell({text::warning(command.span, "there are no such draws to write")});
    for (Trace* trace : coda.traces) trace->end = coda.end;

    // A later `coda` may bring a stem's files up to date, but not drop what was written of the same iterations.
    const auto earlier = std::ranges::find(run.codas, output::real_stem(command.file),
                                           [](const Coda& other) { return output::real_stem(other.command->file); });
    if (earlier != run.codas.end()) {
      const auto is_kept = [&](Trace* trace) { return std::ranges::count(coda.traces, trace) > 0; };
      if (earlier->end == coda.end && !std::ranges::all_of(earlier->traces, is_kept)) {
        text::fail(command.span, fmt::format("this would overwrite the draws of {}", earlier->command->span.place()),
                   {.help = "give each a stem of its own, or write all with `coda *`"});
      }
      run.codas.erase(earlier);
    }
    run.codas.push_back(std::move(coda));
  }

  void finish_run() {
    std::optional<Run> run = std::exchange(run_, std::nullopt);
    if (run && !stopped_) sample(*run);
  }

  void sample(Run& run) {
    constexpr int kChainsEach = 32;  // more than most scripts keep, for the tests of convergence
    std::vector<const Trace*> wanted;
    for (const Trace& trace : run.traces) {
      if (trace.end > trace.start) wanted.push_back(&trace);
    }
    if (wanted.empty()) return;
    const bool saves = !run.codas.empty();
    TraceSink sink(
        wanted, saves ? output::folder_of(output::index_file(run.codas[0].command->file)) : system::temporary_root());
    run.problem.monitors = sink.monitors();
    const auto kept = static_cast<int>(std::min<std::int64_t>(run.chains, 1 << 24));
    RunOptions options = options_;
    options.seed = run.seed;
    for (const double seed : run.seeds_in_inits) options.seed = mixed(options.seed, std::bit_cast<std::uint64_t>(seed));
    options.draws = sink.draws();
    options.chains = std::max(options_.chains.value_or(0), (kept + kChainsEach - 1) / kChainsEach * kChainsEach);
    api::Keeping keeping;
    if (saves) keeping = {{.thin = sink.thin(), .chains = kept}, &sink};
    api::Session session(run.problem, options, keeping);
    Summary& summary = summaries_.emplace_back(session.finish());
    stopped_ = summary.interrupted;
    for (const Coda& coda : run.codas) {
      try {
        write(coda, sink, session, summary);
      } catch (const MachineError& error) {
        summary.unsaved.push_back(fmt::format("{} is not saved: {}", coda.command->file.string(), error.what()));
      }
    }
  }

  static void write(const Coda& coda, TraceSink& sink, const api::Session& session, const Summary& summary) {
    std::vector<output::Series> series;
    std::set<std::tuple<std::string, std::int64_t, std::int64_t>> seen;  // `x` and `x[1]` may both be monitored
    for (const Trace* trace : coda.traces) {
      for (output::Series& one : sink.series(*trace, coda.end)) {
        if (seen.emplace(one.name, one.first_iteration, one.thin).second) series.push_back(std::move(one));
      }
    }
    if (series.empty()) throw MachineError("the run ended before its first draw");
    output::StagedFiles files;
    output::write_coda(files, coda.command->file, session.selection().chains, series, session.about(summary));
    files.commit();
  }

  RunOptions options_;
  std::uint64_t next_seed_;
  bool stopped_ = false;
  api::Sources sources_;
  std::optional<Run> run_;
  std::vector<Summary> summaries_;
};

}  // namespace
}  // namespace manychain::script

namespace manychain {

std::vector<Summary> run_script(const std::filesystem::path& script, const RunOptions& options) {
  const script::Script parsed = script::read_script(script);
  script::claim_files(parsed);
  return script::Interpreter(options).run(parsed.commands);
}

}  // namespace manychain
