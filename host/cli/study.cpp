#include "host/cli/study.hpp"

#include "host/cli/commands.hpp"
#include "host/cli/watch.hpp"

namespace manychain::cli {
namespace {

Simulator load_simulator(const Request& request) {
  Simulator simulator = Simulator::load(request.files, request.simulation.how);
  for (const std::string& warning : simulator.warnings()) tell(warning);
  return simulator;
}

Study watch_study(const Request& request) {
  const Simulator simulator = load_simulator(request);
  const Output& output = request.output;
  return simulator.study(request.simulation.sets.value_or(1), Watch(request).options(),
                         {output.report, request.batch.table, output.checkpoint, output.resume});
}

}  // namespace

ExitStatus serve_simulate(const Request& request) {
  const Simulator simulator = load_simulator(request);
  const std::size_t sets = request.simulation.sets.value_or(1);
  simulator.write(request.simulation.folder, sets, request.options.seed);
  std::string drawn;
  for (const std::string& name : simulator.responses()) drawn += (drawn.empty() ? "" : ", ") + name;
  print("Data sets in " + request.simulation.folder.string() + ": " + std::to_string(sets) + ", with fresh values of " +
        drawn + ". The true values are in truth.csv.\n");
  return kDone;
}

ExitStatus serve_study(const Request& request) {
  const Study study = watch_study(request);
  print(request.json ? to_json(study) : to_table(study));
  if (request.json) {
    for (const std::string& warning : study.warnings) tell("warning: " + warning);
  }
  for (const std::string& failure : study.unsaved) tell("error: " + failure);
  if (!study.unsaved.empty()) return kMachineFailure;
  return study.refused > 0 ? kBadInput : study.not_converged > 0 || study.interrupted ? kNotConverged : kDone;
}

}  // namespace manychain::cli
