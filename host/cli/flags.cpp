#include "host/cli/flags.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>

namespace manychain::cli {
namespace {

/// One of some words, which the help and the errors list.
template <class Choice>
void add_choice(CLI::App& command, const std::string& flag, Choice& choice,
                const std::vector<std::pair<std::string, Choice>>& words, const std::string& help) {
  std::vector<std::string> names;
  names.reserve(words.size());
  for (const auto& word : words) names.push_back(word.first);
  const auto set = [&choice, words](const std::string& given) {
    choice = std::map(words.begin(), words.end()).at(given);
  };
  command.add_option_function<std::string>(flag, set, help)
      ->transform(CLI::IsMember(names, CLI::ignore_case))
      ->type_name("");
}

/// A whole number in decimal, such as 1000 or 1e3. CLI11's own conversion reads 010 as 8 and -1 as 2^64 - 1.
template <class Whole, class Target>
CLI::Option* add_whole(CLI::App& command, const std::string& flag, Target& target, const std::string& help) {
  const auto set = [&target, flag](const std::string& given) {
    const char* end = given.data() + given.size();
    long double number = 0;  // holds every 64-bit integer
    const auto [stop, error] = std::from_chars(given.data(), end, number);
    if (error != std::errc{} || stop != end || number != std::floor(number) || number < 0) {
      throw CLI::ValidationError(flag + " takes a whole number from 0 up, not `" + given + "`");
    }
    if (number > std::numeric_limits<Whole>::max()) throw CLI::ValidationError(flag + " " + given + " is too large");
    target = static_cast<Whole>(number);
  };
  return command.add_option_function<std::string>(flag, set, help)->type_name("N");
}

template <class Element>
void add_repeated(CLI::App& command, const std::string& flag, std::vector<Element>& target, const std::string& type,
                  const std::string& help) {
  // Through a callback, since CLI11 would read a value in brackets as a list of its own.
  command
      .add_option_function<std::string>(
          flag, [&target](const std::string& given) { target.emplace_back(given); }, help)
      ->trigger_on_parse()
      ->type_name(type);
}

void set_scalar(const std::string& given, Arrays& arrays) {
  const std::size_t equals = std::min(given.find('='), given.size());
  const std::string name = given.substr(0, equals);
  const std::string value = given.substr(std::min(equals + 1, given.size()));
  const auto fits_a_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '_'; };
  const char* end = value.data() + value.size();
  double number = 0;
  const auto [stop, error] = std::from_chars(value.data(), end, number);
  if (error != std::errc{} || stop != end || std::isnan(number) || name.empty() ||
      !std::ranges::all_of(name, fits_a_name)) {
    throw CLI::ValidationError("--set takes one name and one number, such as N=20 or rate=0.5, not `" + given + "`");
  }
  if (!arrays.emplace(name, Array{{number}}).second) throw CLI::ValidationError("`" + name + "` is given twice");
}

void add_inputs(CLI::App& command, Request& request) {
  command
      .add_option_function<std::string>(
          "model", [&](const std::string& path) { request.files.model = path; }, "The BUGS model")
      ->required()
      ->type_name("FILE");
  add_repeated(command, "--data", request.files.data, "FILE",
               "Data: an R dump, an R or WinBUGS list, JSON, or a table; may be repeated");
  command
      .add_option_function<std::string>(
          "--set", [&](const std::string& given) { set_scalar(given, request.files.arrays); },
          "A scalar of the data, such as N=20; may be repeated")
      ->trigger_on_parse()
      ->type_name("NAME=NUMBER");
  add_choice(command, "--array-order", request.files.array_order,
             {{"auto", ArrayOrder::kAuto}, {"row", ArrayOrder::kRow}, {"column", ArrayOrder::kColumn}},
             "How arrays in a list(...) are filled: by row as in WinBUGS, or by column as in R");
  add_repeated(command, "--inits", request.files.inits, "FILE", "Initial values, in the same formats; may be repeated");
  add_repeated(command, "--monitor", request.files.monitors, "LIST",
               "What to report, such as a,b,Y[1,2] (default: scalars and small arrays)");
}

void add_methods(CLI::App& command, Request& request) {
  add_choice(command, "--method", request.options.method,
             {{"mcmc", Method::kMcmc}, {"importance", Method::kImportance}, {"rejection", Method::kRejection}},
             "How to sample; importance and rejection propose from the prior");
  add_choice(command, "--sampler", request.options.sampler,
             {{"auto", Sampler::kAuto},
              {"metropolis", Sampler::kMetropolis},
              {"slice", Sampler::kSlice},
              {"hmc", Sampler::kHamiltonian}},
             "Force a kind of update, for comparison");
  add_choice(command, "--scan", request.options.scan, {{"fixed", Scan::kFixed}, {"random", Scan::kRandom}},
             "The order of the updates");
}

void add_run_options(CLI::App& command, RunOptions& options) {
  CLI::Option* ess =
      command.add_option("--ess", options.ess, "Sample until every monitored mean has this ESS (default: 4000)")
          ->type_name("N");
  add_whole<std::int64_t>(command, "--draws", options.draws, "Kept draws per chain, in place of --ess")->excludes(ess);
  add_whole<std::int64_t>(command, "--warmup", options.warmup,
                          "Discarded sweeps per chain (default: until the chains agree)");
  add_whole<int>(command, "--chains", options.chains, "Number of chains (default: to suit the device and the model)");
  add_whole<std::uint64_t>(command, "--seed", options.seed, "Seed of the random numbers (default: 1)");
  add_choice(command, "--backend", options.backend,
             {{"auto", Backend::kAuto}, {"cuda", Backend::kCuda}, {"cpu", Backend::kCpu}},
             "Where the chains run; auto takes a GPU if there is one");
  add_whole<int>(command, "--threads", options.threads,
                 "CPU threads; they do not change the result (default: all cores)");
}

void add_markov_inputs(CLI::App& command, Request& request) {
  command
      .add_option_function<std::string>(
          "matrix", [&](const std::string& path) { request.matrix = path; },
          "A CSV or TSV file whose row i holds the probabilities of moving from state i")
      ->required()
      ->type_name("FILE");
  command
      .add_option_function<std::string>(
          "--start", [&](const std::string& name) { request.markov.start = name; },
          "The state that every chain starts in (default: the first, for the exact figures)")
      ->type_name("STATE");
  add_whole<int>(command, "--steps", request.markov.steps,
                 "Give the distance to the stationary distribution up to this step (default: 50)");
}

}  // namespace

std::variant<Request, ExitStatus> parse_flags(int argc, const char* const* argv) {
  Request request;
  CLI::App app("Samples BUGS models on thousands of chains, on a GPU or on SIMD lanes.", "manychain");
  app.set_version_flag("--version", "manychain " MANYCHAIN_VERSION);
  app.require_subcommand(0, 1);
  app.failure_message([](const CLI::App* failed, const CLI::Error& error) {
    const std::string command = failed->get_subcommands().empty() ? "" : failed->get_subcommands()[0]->get_name() + " ";
    return std::string("error: ") + error.what() + "\nhelp: see `manychain " + command + "--help`\n";
  });

  CLI::App& run = *app.add_subcommand("run", "Sample the posterior and print a summary");
  add_inputs(run, request);
  add_methods(run, request);
  add_run_options(run, request.options);
  run.add_flag("--json", request.json, "Print one JSON object in place of the table");

  CLI::App& check = *app.add_subcommand("check", "Look for faults in a model and its files, without sampling");
  add_inputs(check, request);
  add_methods(check, request);
  add_run_options(check, request.options);

  CLI::App& explain = *app.add_subcommand("explain", "Show which update each node gets, and why");
  add_inputs(explain, request);
  add_methods(explain, request);
  explain.add_flag("--source", request.source, "Print the generated C++ instead");
  // Accepted and ignored, so that any `run` command can be explained by changing one word.
  add_run_options(explain, request.options);

  CLI::App& markov = *app.add_subcommand("markov", "Simulate a finite Markov chain beside its exact answers");
  add_markov_inputs(markov, request);
  add_run_options(markov, request.options);
  markov.add_flag("--json", request.json, "Print one JSON object in place of the table");

  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty())
      throw CLI::ValidationError("a command is needed: `run`, `check`, `explain` or `markov`");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kBadInput;
  }
  if (check.parsed()) request.command = Command::kCheck;
  if (explain.parsed()) request.command = Command::kExplain;
  if (markov.parsed()) request.command = Command::kMarkov;
  return request;
}

}  // namespace manychain::cli
