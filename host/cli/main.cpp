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

Summary sample(const Model& model, RunOptions options) {
  ProgressBar bar;
  options.on_progress = [&](const Progress& progress) { return bar.report(progress); };
  options.on_message = tell;
  return model.run(options);
}

ExitStatus serve(const Request& request) {
  const Model model = Model::load(request.files);
  for (const std::string& warning : model.warnings()) tell(warning);
  if (request.explain) {
    print(request.source ? model.generated_source(request.options) : model.explain(request.options));
    return kDone;
  }
  const Summary summary = sample(model, request.options);
  print(request.json ? to_json(summary) : to_table(summary));
  if (summary.converged) return kDone;
  tell("warning: the run has not converged, so do not rely on its figures");
  for (const std::string& problem : summary.problems) tell("  " + problem);
  return kNotConverged;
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
