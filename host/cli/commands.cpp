#include "host/cli/commands.hpp"

#include <iostream>
#include <new>
#include <string_view>

#include "host/cli/batch.hpp"
#include "host/cli/study.hpp"
#include "host/cli/watch.hpp"

namespace manychain::cli {
namespace {

template <class Result>
ExitStatus show(const Request& request, const Result& result) {
  print(request.json ? to_json(result) : to_table(result));
  ExitStatus status = kDone;
  if constexpr (requires { result.converged; }) {
    if (!result.converged) {
      tell("warning: the run has not converged, so do not rely on its figures");
      for (const std::string& problem : result.problems) tell("  " + problem);
      status = kNotConverged;
    }
  }
  if constexpr (requires { result.unsaved; }) {
    for (const std::string& failure : result.unsaved) tell("error: " + failure);
    if (!result.unsaved.empty()) status = kMachineFailure;
  }
  return status;
}

ExitStatus serve_script(const Request& request) {
  ExitStatus worst = kDone;
  const std::vector<Summary> summaries = run_script(request.paths[0], Watch(request).options());
  for (const Summary& summary : summaries) {
    const ExitStatus status = show(request, summary);
    if (worst != kMachineFailure && status != kDone) worst = status;
  }
  return worst;
}

ExitStatus serve_markov(const Request& request) {
  const MarkovChain chain = MarkovChain::load(request.paths[0]);
  for (const std::string& warning : chain.warnings()) tell(warning);
  const auto result = chain.run(Watch(request).options(), request.markov);
  return show(request, result);
}

ExitStatus serve_model(const Request& request) {
  const Model model = Model::load(request.files);
  for (const std::string& warning : model.warnings()) tell(warning);
  if (request.command == Command::kCheck) {
    model.check(request.options);
    print("No faults found: the model fits its data, and the chains can start.\n");
    return kDone;
  }
  if (request.command == Command::kCompile) {
    RunOptions options = request.options;
    options.on_message = tell;
    return show(request, model.compile(request.gpu, options));
  }
  if (request.command == Command::kExplain) {
    print(request.ir       ? model.ir(request.options)
          : request.source ? model.generated_source(request.options)
                           : model.explain(request.options));
    return kDone;
  }
  const Summary summary = model.run(Watch(request).options(), request.output);
  return show(request, summary);
}

ExitStatus serve(const Request& request) {
  switch (request.command) {
    case Command::kBatch:
      return request.simulation.sets ? serve_study(request) : serve_batch(request);
    case Command::kSimulate:
      return serve_simulate(request);
    case Command::kMarkov:
      return serve_markov(request);
    case Command::kScript:
      return serve_script(request);
    case Command::kSummary:
      return show(request, summarise_draws(request.paths[0], request.options.quantiles, request.output.summaries));
    case Command::kCompare:
      return show(request, compare(request.paths));
    case Command::kDevices:
      print(describe_devices());
      return kDone;
    case Command::kClearCache:
      print("Compiled models removed: " + std::to_string(clear_kernel_cache()) + "\n");
      return kDone;
    case Command::kCompletion:
      print(request.completion_script);
      return kDone;
    default:
      return serve_model(request);
  }
}

}  // namespace

void print(const std::string& text) {
  if (!(std::cout << text << std::flush)) throw MachineError("error: cannot write to standard output");
}

void tell(const std::string& line) { std::cerr << line << '\n'; }

ExitStatus execute(int argc, const char* const* argv, detail::Ranks* ranks) {
  try {
    std::variant<Request, ExitStatus> parsed = parse_flags(argc, argv);
    Request* request = std::get_if<Request>(&parsed);
    if (request == nullptr) return std::get<ExitStatus>(parsed);
    request->options.ranks = ranks;
    return serve(*request);
  } catch (const InputError& error) {
    std::cerr << error.what() << '\n';
    return kBadInput;
  } catch (const Error& error) {
    // The back ends give a bare cause, since it also serves in notes.
    const std::string_view message = error.what();
    std::cerr << (message.starts_with("error: ") ? "" : "error: ") << message << '\n';
  } catch (const std::bad_alloc&) {
    std::cerr << "error: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "error: a fault in manychain itself: " << error.what() << '\n';
  }
  return kMachineFailure;
}

}  // namespace manychain::cli
