#include "host/cli/flags.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "host/cli/completion.hpp"
#include "manychain/detail/numbers.hpp"
#include "manychain/detail/words.hpp"

namespace manychain::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  manychain run model.bug --data data.R
  manychain run model.bug --data table.csv --set N=120 --monitor b,sigma --report fit.html
  manychain run model.bug --data data.R --output draws.csv --criteria --json > fit.json
  manychain script analysis.cmd)";

/// One of some words, which the help and the errors list.
template <class Choice>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, Choice& choice,
                        const std::vector<std::pair<std::string, Choice>>& words, const std::string& help) {
  std::vector<std::string> names;
  names.reserve(words.size());
  for (const auto& word : words) names.push_back(word.first);
  const auto set = [&choice, words](const std::string& given) {
    choice = std::map(words.begin(), words.end()).at(given);
  };
  return command.add_option_function<std::string>(flag, set, help)
      ->transform(CLI::IsMember(names, CLI::ignore_case))
      ->type_name("");
}

template <class Choice>
void add_choice(CLI::App& command, const std::string& flag, Choice& choice, const std::string& help) {
  std::vector<std::pair<std::string, Choice>> words;
  for (const std::string& word : detail::words_of(choice)) words.emplace_back(word, static_cast<Choice>(words.size()));
  add_choice(command, flag, choice, words, help);
}

/// A whole number in decimal, such as 1000 or 1e3. CLI11's own conversion reads 010 as 8 and -1 as 2^64 - 1.
template <class Whole, class Target>
CLI::Option* add_whole(CLI::App& command, const std::string& flag, Target& target, const std::string& help) {
  const auto set = [&target, flag](const std::string& given) {
    const std::optional<std::uint64_t> number = detail::read_whole(given);
    if (!number && detail::read_double(given).value_or(0) < 0x1p64)
      throw CLI::ValidationError(flag + " takes a whole number from 0 up, not `" + given + "`");
    if (!number || !std::in_range<Whole>(*number)) throw CLI::ValidationError(flag + " " + given + " is too large");
    target = static_cast<Whole>(*number);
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

/// A name may hold letters, digits and the `marks`.
void set_scalar(const std::string& flag, const std::string& given, std::string_view marks, Arrays& arrays) {
  const std::size_t equals = std::min(given.find('='), given.size());
  const std::string name = given.substr(0, equals);
  const std::string value = given.substr(std::min(equals + 1, given.size()));
  const auto fits_a_name = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || marks.find(c) != std::string_view::npos;
  };
  const std::optional<double> number = detail::read_double(value);
  if (!number || name.empty() || !std::ranges::all_of(name, fits_a_name)) {
    throw CLI::ValidationError(flag + " takes one name and one number, such as N=20 or rate=0.5, not `" + given + "`");
  }
  if (!arrays.emplace(name, Array{{*number}}).second) throw CLI::ValidationError("`" + name + "` is given twice");
}

/// Split at commas outside double quotes, as a row of a CSV file is, and without the spaces around each.
std::vector<std::string> fields_of(std::string_view list) {
  std::vector<std::string> fields(1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] == '"' && !(is_quoted && list.substr(i).starts_with("\"\""))) {
      is_quoted = !is_quoted;
    } else if (list[i] == ',' && !is_quoted) {
      fields.emplace_back();
    } else {
      fields.back() += list[i];
      if (list[i] == '"') ++i;
    }
  }
  for (std::string& field : fields) CLI::detail::trim(field);
  return fields;
}

void set_levels(const std::string& given, ModelFiles& files) {
  const std::size_t equals = given.find('=');
  if (equals == std::string::npos)
    throw CLI::ValidationError("--levels takes a name and its labels, such as dose=low,high, not `" + given + "`");
  if (!files.levels.emplace(given.substr(0, equals), fields_of(given.substr(equals + 1))).second)
    throw CLI::ValidationError("the --levels of `" + given.substr(0, equals) + "` are given twice");
}

/// From per cent to probabilities.
std::vector<double> read_quantiles(const std::string& given) {
  std::vector<double> probabilities;
  for (const std::string& field : fields_of(given)) {
    // The exponent gives the double that is nearest to the probability, which a division need not.
    const std::string scaled = field.substr(0, field.size() - (field.ends_with('%') ? 1 : 0)) + "e-2";
    const double probability = probabilities.emplace_back(detail::read_double(scaled).value_or(0));
    if (probability <= 0 || probability >= 1)
      throw CLI::ValidationError("--quantiles takes per cent between 0 and 100, such as 5,50,95, not `" + field + "`");
  }
  if (std::ranges::max(probabilities) < 0.01 && given.find('%') == std::string::npos) {
    throw CLI::ValidationError("--quantiles takes per cent, such as 5,50,95, and `" + given +
                               "` looks like probabilities; if it is meant, add a % sign");
  }
  return probabilities;
}

void add_inputs(CLI::App& command, Request& request) {
  command
      .add_option_function<std::string>(
          "model", [&](const std::string& path) { request.files.model = path; }, "The BUGS model")
      ->required()
      ->type_name("FILE");
  add_choice(command, "--dialect", request.files.dialect,
             {{"jags", Dialect::kJags}, {"winbugs", Dialect::kWinbugs}, {"nimble", Dialect::kNimble}},
             "Whose reading counts where the BUGS dialects differ (default: jags)");
  add_repeated(command, "--data", request.files.data, "FILE",
               "Data: an R dump, an R or WinBUGS list, JSON, or a table; may be repeated");
  command
      .add_option_function<std::string>(
          "--set", [&](const std::string& given) { set_scalar("--set", given, "._", request.files.arrays); },
          "A scalar of the data, such as N=20; may be repeated")
      ->trigger_on_parse()
      ->type_name("NAME=NUMBER");
  command
      .add_option_function<std::string>(
          "--levels", [&](const std::string& given) { set_levels(given, request.files); },
          "A factor's labels in the order of their codes, such as dose=low,high; may be repeated")
      ->trigger_on_parse()
      ->type_name("NAME=LIST");
  add_choice(command, "--array-order", request.files.array_order,
             "How arrays in a list(...) are filled: by row as in WinBUGS, or by column as in R");
  add_repeated(command, "--inits", request.files.inits, "FILE", "Initial values, in the same formats; may be repeated");
  add_repeated(command, "--monitor", request.files.monitors, "LIST",
               "What to report, such as a,b,Y[1,2] (default: scalars and small arrays)");
}

void add_checks(CLI::App& command, Request& request) {
  add_choice(command, "--predict", request.files.predict,
             {{"prior", Predict::kPrior}, {"posterior", Predict::kPosterior}},
             "Draw the observed nodes afresh, and show them against the data");
  command.add_flag("--criteria", request.files.criteria, "Add DIC, WAIC and PSIS-LOO");
  command.add_flag("--summed-criteria", request.files.summed_criteria,
                   "The same, with hidden discrete states summed out");
  Refits& refits = request.files.refits;
  command.add_flag("--refit", refits.loo, "Add the criteria, and fit again without each observation where PSIS fails");
  add_whole<int>(command, "--folds", refits.folds, "Cross-validate by fitting again without each of N folds");
  command
      .add_option("--leave-out", refits.leave_out, "The same for groups, which a data vector or a loop's counter names")
      ->type_name("NAME");
  command.add_flag("--separately", refits.separately, "Predict each observation of a group alone, not all jointly");
}

CLI::Option* add_path(CLI::App& command, const std::string& flag, std::filesystem::path& target,
                      const std::string& help) {
  const auto set = [&target, flag](const std::string& given) {
    if (given.empty()) throw CLI::ValidationError(flag + " takes a name that is not empty");
    target = given;
  };
  return command.add_option_function<std::string>(flag, set, help)->type_name("FILE");
}

void add_outputs(CLI::App& command, Output& output) {
  add_path(command, "--output", output.draws, "Save draws as .csv, for R's posterior, or as .nc, for ArviZ");
  add_path(command, "--coda", output.coda, "Save draws as STEMindex.txt, STEMchain1.txt, ...")->type_name("STEM");
  add_whole<std::int64_t>(command, "--thin", output.thin, "Save every Nth draw (default: about 8,000 draws in all)");
  add_whole<int>(command, "--keep-chains", output.chains, "Save the draws of this many chains");
  add_path(command, "--report", output.report, "Write an HTML page with plots");
  add_path(command, "--checkpoint", output.checkpoint,
           "Save the whole run at intervals, on SIGINT or SIGTERM, and at its end");
  command.add_flag("--resume", output.resume, "Go on from the checkpoint, if there is one yet");
  command
      .add_option("--checkpoint-every", output.checkpoint_seconds,
                  "The interval (default: 10, or more if saving is slow)")
      ->type_name("SECONDS");
}

void add_tables(CLI::App& command, Request& request) {
  add_repeated(command, "--summary", request.output.summaries, "FILE",
               "Write the summary as a .csv, .md or .tex table; may be repeated");
  command
      .add_option_function<std::string>(
          "--quantiles", [&](const std::string& given) { request.options.quantiles = read_quantiles(given); },
          "The quantiles to show, in per cent (default: 2.5,25,50,75,97.5)")
      ->type_name("LIST");
}

void add_files(CLI::App& command, Request& request, const std::string& help, int most) {
  const auto set = [&request](const std::vector<std::string>& given) {
    request.paths.assign(given.begin(), given.end());
  };
  command.add_option_function<std::vector<std::string>>("file", set, help)
      ->required()
      ->expected(1, most)
      ->type_name("FILE");
}

void add_methods(CLI::App& command, Request& request) {
  add_choice(command, "--method", request.options.method,
             "How to sample; importance and rejection propose from the prior, tempering and smc weigh several modes");
  command.add_flag("--evidence", request.options.evidence, "Add the log evidence, with its error");
  add_choice(command, "--sampler", request.options.sampler, "Force a kind of update, for comparison");
  add_choice(command, "--scan", request.options.scan, "The order of the updates");
  command.add_flag_callback(
      "--no-sum-out", [&request] { request.options.sum_out = false; }, "Sample hidden states as they are written");
}

void add_machine_options(CLI::App& command, RunOptions& options) {
  add_whole<int>(command, "--chains", options.chains, "Number of chains (default: to suit the device and the model)");
  add_whole<std::uint64_t>(command, "--seed", options.seed, "Seed of the random numbers (default: 1)");
  add_choice(command, "--backend", options.backend, "Where the chains run; auto takes a GPU for a job that repays it");
  add_whole<int>(command, "--threads", options.threads,
                 "CPU threads; they do not change the result (default: all cores)");
  add_choice(command, "--execute", options.execution,
             "How the CPU runs the model, with the same result; auto compiles it only if the run is long");
}

void add_run_options(CLI::App& command, RunOptions& options) {
  CLI::Option* ess =
      command.add_option("--ess", options.ess, "Sample until every monitored mean has this ESS (default: 4000)")
          ->type_name("N");
  add_whole<std::int64_t>(command, "--draws", options.draws, "Kept draws per chain, in place of --ess")->excludes(ess);
  add_whole<std::int64_t>(command, "--warmup", options.warmup,
                          "Discarded sweeps per chain (default: until the chains agree)");
  add_machine_options(command, options);
}

void add_markov_inputs(CLI::App& command, Request& request) {
  command
      .add_option_function<std::string>(
          "matrix", [&](const std::string& path) { request.paths = {path}; },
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

/// `count` is the flag that gives the number of sets.
CLI::Option* add_simulation(CLI::App& command, const std::string& count, const std::string& help,
                            SimulationRequest& request) {
  Simulation& how = request.how;
  CLI::Option* sets = add_whole<std::size_t>(command, count, request.sets, help);
  const auto add_values = [&how](const std::string& given) {
    std::error_code absent;
    if (given.find('=') != std::string::npos && !std::filesystem::exists(given, absent))
      return set_scalar("--at", given, "._[],: ", how.at_arrays);
    how.at.emplace_back(given);
  };
  command
      .add_option_function<std::string>("--at", add_values,
                                        "True values; may be repeated (default: drawn from the prior for each set)")
      ->trigger_on_parse()
      ->type_name("FILE|NAME=NUMBER");
  add_repeated(command, "--response", how.responses, "LIST",
               "The variables to draw as data (default: the ~ nodes that have data, or else the last ones)");
  return sets;
}

void add_study(CLI::App& batch, Request& request) {
  CLI::Option* sets = add_simulation(batch, "--simulate", "Draw N data sets, and report bias, RMSE, coverage and ranks",
                                     request.simulation);
  for (const char* flag : {"--at", "--response"}) batch.get_option(flag)->needs(sets);
  for (const char* flag :
       {"file", "--files-from", "--split", "--rows", "--output", "--coda", "--thin", "--keep-chains", "--predict",
        "--criteria", "--summed-criteria", "--refit", "--folds", "--leave-out", "--summary", "--quantiles"})
    sets->excludes(flag);
}

void add_simulate(CLI::App& command, Request& request) {
  add_inputs(command, request);
  command.remove_option(command.get_option("--inits"));
  add_simulation(command, "--sets", "How many data sets to draw (default: 1)", request.simulation);
  add_whole<std::uint64_t>(command, "--seed", request.options.seed, "Seed of the random numbers (default: 1)");
  add_path(command, "--output", request.simulation.folder, "A new or empty folder for the data files and truth.csv")
      ->type_name("FOLDER")
      ->required();
}

void add_batch(CLI::App& command, Request& request) {
  BatchRequest& batch = request.batch;
  add_files(command, request, "The data sets, a file for each", -1);
  command.get_option("file")->required(false);
  add_path(command, "--files-from", batch.list, "A file that names more of them, one a line; - is standard input");
  command.add_option("--split", batch.column, "Fit each part of one table that has one value in this column")
      ->type_name("COLUMN");
  command.add_option("--rows", batch.rows, "Give each fit the number of rows of its table under this name, such as N")
      ->type_name("NAME");
  add_path(command, "--table", batch.table, "Write all summaries as one CSV table, in place of printing them");
  command.get_option("--checkpoint")->description("Note each outcome as soon as it is known");
  command.get_option("--coda")->group("");  // the library says what to use instead
  command.remove_option(command.get_option("--checkpoint-every"));
  command.add_flag("--progress", request.always_show_progress, "Print progress as lines where there is no terminal");
  command.add_flag("--json", request.json, "Print a line of JSON for each data set in place of its table");
  command.footer("In --output, --report and --summary, {} stands for the name of each data set.");
  add_study(command, request);
}

}  // namespace

std::variant<Request, ExitStatus> parse_flags(int argc, const char* const* argv) {
  Request request;
  CLI::App app("Samples BUGS models on thousands of chains, on a GPU or on SIMD lanes.", "manychain");
  app.set_version_flag("--version", "manychain " MANYCHAIN_VERSION);
  app.allow_windows_style_options(false);  // which would take /data/model.bug for a flag
  app.require_subcommand(0, 1);
  app.failure_message([](const CLI::App* failed, const CLI::Error& error) {
    const std::string command = failed->get_subcommands().empty() ? "" : failed->get_subcommands()[0]->get_name() + " ";
    return std::string("error: ") + error.what() + "\nhelp: see `manychain " + command + "--help`\n";
  });

  app.footer(kExamples);
  const auto add_command = [&](const char* name, Command command, const char* help) -> CLI::App& {
    CLI::App& added = *app.add_subcommand(name, help);
    return *added.footer("")->callback([&request, command] { request.command = command; });
  };
  const auto add_json = [&](CLI::App& command) {
    command.add_flag("--json", request.json, "Print one JSON object in place of the table");
  };
  // All take the same flags, so that any `run` can be checked, compiled or explained by changing one word.
  const auto add_model_command = [&](const char* name, Command command, const char* help) -> CLI::App& {
    CLI::App& added = add_command(name, command, help);
    add_inputs(added, request);
    add_methods(added, request);
    add_run_options(added, request.options);
    add_checks(added, request);
    add_outputs(added, request.output);
    add_tables(added, request);
    return added;
  };

  CLI::App& run = add_model_command("run", Command::kRun, "Sample the posterior and print a summary");
  run.add_flag("--progress", request.always_show_progress, "Print progress as lines where there is no terminal");
  add_json(*run.footer(kExamples));
  add_batch(add_model_command("batch", Command::kBatch, "Fit one model to each of many data sets"), request);
  add_simulate(add_command("simulate", Command::kSimulate, "Draw data sets from a model"), request);
  add_model_command("check", Command::kCheck, "Look for faults in a model and its files, without sampling");
  CLI::App& compile =
      add_model_command("compile", Command::kCompile, "Fill the cache for a GPU, on a machine that need not have one");
  compile.add_option("--gpu", request.gpu, "Its compute capability, such as sm_90")->required()->type_name("sm_XY");
  add_json(compile);
  CLI::App& explain = add_model_command("explain", Command::kExplain, "Show which update each node gets, and why");
  CLI::Option* source = explain.add_flag("--source", request.source, "Print the generated C++ instead");
  explain.add_flag("--ir", request.ir, "Print the program that is interpreted or compiled instead")->excludes(source);

  CLI::App& script = add_command("script", Command::kScript, "Run a script of the jags terminal");
  add_files(script, request, "The script", 1);
  add_machine_options(script, request.options);
  CLI::App& summary = add_command("summary", Command::kSummary, "Give R-hat and bulk and tail ESS of saved draws");
  add_files(summary, request, "A CSV file of draws, or a CODA index", 1);
  add_tables(summary, request);
  add_json(summary);
  CLI::App& compare = add_command("compare", Command::kCompare, "Rank models by cross-validation and by the evidence");
  add_files(compare, request, "Outputs of `run --json` with --criteria or --evidence", 1000);
  add_json(compare);
  CLI::App& markov = add_command("markov", Command::kMarkov, "Simulate a finite Markov chain beside its exact answers");
  add_markov_inputs(markov, request);
  add_run_options(markov, request.options);
  add_json(markov);
  add_command("devices", Command::kDevices, "Show the GPU, processor, compiler and cache, and what is missing");
  add_command("clear-cache", Command::kClearCache, "Remove the compiled models");
  Shell shell = Shell::kBash;
  add_choice(
      add_command("completion", Command::kCompletion, "Print a script with which a shell completes these commands"),
      "shell", shell, {{"bash", Shell::kBash}, {"zsh", Shell::kZsh}, {"fish", Shell::kFish}}, "The shell")
      ->required();

  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw CLI::ValidationError("a command is needed, such as `run`");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kBadInput;
  }
  if (request.command == Command::kCompletion) request.completion_script = completion_script(app, shell);
  return request;
}

}  // namespace manychain::cli
