#include <iostream>
#include <new>
#include <string_view>

#include "host/cli/flags.hpp"
#include "host/cli/progress.hpp"

namespace manychain::cli {
namespace {

void print(const std::string& text) {
  if (!(std::cout << text << std::flush)) throw MachineError("error: cannot write to standard output");
}

void tell(const std::string& line) { std::cerr << line << '\n'; }

/// `run` takes the options and returns either kind of summary.
template <class Run>
ExitStatus run_and_report(const Request& request, const Run& run) {
  const auto summary = [&] {
    ProgressBar bar;
    RunOptions options = request.options;
    options.on_progress = [&](const Progress& progress) { return bar.report(progress); };
    options.on_message = tell;
    return run(options);
  }();
  print(request.json ? to_json(summary) : to_table(summary));
  if (summary.converged) return kDone;
  tell("warning: the run has not converged, so do not rely on its figures");
  for (const std::string& problem : summary.problems) tell("  " + problem);
  return kNotConverged;
}

ExitStatus serve(const Request& request) {
  if (request.command == Command::kMarkov) {
    const MarkovChain chain = MarkovChain::load(request.matrix);
    for (const std::string& warning : chain.warnings()) tell(warning);
    return run_and_report(request, [&](const RunOptions& options) { return chain.run(options, request.markov); });
  }
  const Model model = Model::load(request.files);
  for (const std::string& warning : model.warnings()) tell(warning);
  if (request.command == Command::kCheck) {
    model.check(request.options);
    print("No faults found: the model fits its data, and the chains can start.\n");
    return kDone;
  }
  if (request.command == Command::kExplain) {
    print(request.source ? model.generated_source(request.options) : model.explain(request.options));
    return kDone;
  }
  return run_and_report(request, [&](const RunOptions& options) { return model.run(options); });
}

}  // namespace
}  // namespace manychain::cli

int main(int argc, char** argv) {
  using namespace manychain::cli;  // NOLINT(google-build-using-namespace)
  try {
    const std::variant<Request, ExitStatus> parsed = parse_flags(argc, argv);
    const Request* request = std::get_if<Request>(&parsed);
    return request != nullptr ? serve(*request) : std::get<ExitStatus>(parsed);
  } catch (const manychain::InputError& error) {
    std::cerr << error.what() << '\n';
    return kBadInput;
  } catch (const manychain::Error& error) {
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
