// A script only describes a run until it asks for its draws. The sweeps before its first monitor stand for warm-up,
// whose length is chosen as usual.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "host/api/session.hpp"
#include "host/data/formats.hpp"
#include "host/script/commands.hpp"
#include "manychain/errors.hpp"
#include "manychain/tools.hpp"

namespace manychain::script {
namespace {

namespace fs = std::filesystem;

struct Trace {
  std::string subject;
  std::vector<graph::Monitor> monitors;
  std::int64_t start = 0;  // the sweeps before it
  std::int64_t thin = 1;
};

class Interpreter {
 public:
  explicit Interpreter(RunOptions options) : options_(std::move(options)) {}

  std::vector<Summary> run(const std::vector<Command>& commands) {
    for (const Command& command : commands) obey(command);
    if (summaries_.empty() && has_draws()) sample();
    return std::move(summaries_);
  }

 private:
  using Kind = Command::Kind;

  void obey(const Command& command) {
    if (command.kind != Kind::kCoda && command.kind != Kind::kFolder) session_.reset();
    const auto file = [&] { return text::read_source(folder_ / command.subject); };
    switch (command.kind) {
      case Kind::kModel:
        sources_.model = file();
        return problem_.reset();
      case Kind::kClearModel:
        sources_.model = nullptr;
        return problem_.reset();
      case Kind::kData:
        return sources_.data.push_back(file());
      case Kind::kClearData:
        return sources_.data.clear();
      case Kind::kCompile:
        return compile(command);
      case Kind::kInits:
        return add_inits(problem(command), file());
      case Kind::kInitialize:
      case Kind::kUpdate:
        problem(command);
        sweeps_ += command.kind == Kind::kUpdate ? command.number : 0;
        return;
      case Kind::kMonitor:
        return monitor(command);
      case Kind::kUnmonitor:
        std::erase_if(traces_, [&](const Trace& trace) { return trace.subject == command.subject; });
        return;
      case Kind::kCoda:
        return coda(command);
      case Kind::kSeed:
        options_.seed = command.number;
        return;
      case Kind::kFolder:
        folder_ /= command.subject;
    }
  }

  api::Problem& problem(const Command& command) {
    if (!problem_)
      text::fail(command.span, "this needs a compiled model", {.help = "put `model in` and `compile` before it"});
    return *problem_;
  }

  void tell(const std::vector<std::string>& lines) const {
    if (options_.on_message) std::ranges::for_each(lines, options_.on_message);
  }

  void compile(const Command& command) {
    if (!sources_.model) text::fail(command.span, "there is no model to compile", {.help = "put `model in` before it"});
    tell(problem_.emplace(api::read_problem(sources_)).warnings);
    compiled_at_ = command;
    sweeps_ = 0;
    traces_.clear();
  }

  void add_inits(api::Problem& problem, const text::SourcePtr& source) const {
    std::vector<std::string> warnings;
    problem.inits.push_back(
        start::match_inits(problem.graph, data::read_arrays(source, ArrayOrder::kAuto, {}, warnings), warnings));
    tell(warnings);
  }

  /// As in JAGS, one that fails only warns.
  void monitor(const Command& command) {
    const graph::Graph& graph = problem(command).graph;
    try {
      traces_.push_back({command.subject, graph::find_monitors(graph, {command.subject}), sweeps_, command.number});
    } catch (const InputError& error) {
      const std::string_view cause = error.what();
      const std::size_t begin = cause.find("error: ") + std::size("error:");
      tell({text::warning(command.span,
                          fmt::format("this is skipped: {}", cause.substr(begin, cause.find('\n') - begin)))});
    }
  }

  [[nodiscard]] bool has_draws() const { return problem_ && !traces_.empty() && traces_[0].start < sweeps_; }

  api::Session& sample() {
    if (session_) return *session_;
    constexpr int kChainsEach = 16;  // more than most scripts keep, for the tests of convergence
    api::Problem& problem = this->problem(compiled_at_);
    problem.monitors.clear();
    positions_.clear();
    std::int64_t thin = 0;
    for (const Trace& trace : traces_) {
      thin = std::gcd(thin, std::gcd(trace.thin, trace.start - traces_[0].start));
      for (const graph::Monitor& monitor : trace.monitors) {
        if (positions_.emplace(monitor.name, positions_.size()).second) problem.monitors.push_back(monitor);
      }
    }
    options_.draws = sweeps_ - traces_[0].start;
    const auto kept = static_cast<int>(std::min<std::int64_t>(compiled_at_.number, 1 << 24));
    RunOptions options = options_;
    options.chains = std::max(options_.chains.value_or(0), (kept + kChainsEach - 1) / kChainsEach * kChainsEach);
    api::Session& session =
        session_.emplace(api::run_session(problem, options, {output::folder_of(folder_ / "CODA"), thin, kept}));
    summaries_.push_back(session.summary);
    return session;
  }

  void coda(const Command& command) {
    problem(command);
    const auto is_wanted = [&](const Trace& trace) {
      return (command.subject == "*" || command.subject == trace.subject) && trace.start < sweeps_;
    };
    if (std::ranges::none_of(traces_, is_wanted))
      return tell({text::warning(command.span, "there are no such draws to write")});
    const fs::path stem = folder_ / command.stem;
    output::require_writable(stem.string() + "index.txt");
    api::Session& session = sample();
    std::vector<output::Series> series;
    const std::int64_t thin = session.selection.thin;
    for (const Trace& trace : traces_) {
      if (!is_wanted(trace)) continue;
      for (const graph::Monitor& monitor : trace.monitors)
        series.push_back(
            {positions_.at(monitor.name), (trace.start - traces_[0].start) / thin, trace.thin / thin, trace.start + 1});
    }
    try {
      output::StagedFiles files;
      output::write_coda(files, stem, session.draws(options_), series);
      files.commit();
    } catch (const MachineError& error) {
      summaries_.back().unsaved.push_back(fmt::format("{} is not saved: {}", stem.string(), error.what()));
    }
  }

  RunOptions options_;
  fs::path folder_;
  api::Sources sources_;
  std::optional<api::Problem> problem_;
  Command compiled_at_;
  std::int64_t sweeps_ = 0;
  std::vector<Trace> traces_;
  std::optional<api::Session> session_;
  std::unordered_map<std::string, std::size_t> positions_;  // of the session's monitors
  std::vector<Summary> summaries_;
};

}  // namespace
}  // namespace manychain::script

namespace manychain {

std::vector<Summary> run_script(const std::filesystem::path& script, const RunOptions& options) {
  const text::SourcePtr source = text::read_source(script);
  return script::Interpreter(options).run(script::parse_script(*source));
}

}  // namespace manychain
