#include "host/cli/batch.hpp"

#include "host/cli/commands.hpp"
#include "host/cli/progress.hpp"

namespace manychain::cli {

ExitStatus serve_batch(const Request& request) {
  BatchOutput output{request.batch.table, request.output.checkpoint, request.output.resume, request.output};
  output.each.checkpoint.clear();
  output.each.resume = false;
  ProgressBar bar(request.always_show_progress, !output.checkpoint.empty());
  RunOptions options = request.options;
  options.on_progress = [&](const Progress& progress) { return bar.report(progress); };
  options.on_message = tell;
  const BatchTotals totals =
      run_batch(request.files, data_sets_in(request.paths), options, output, [&](const BatchFit& fit) {
        bar.erase();
        print(request.json ? to_json(fit) : to_table(fit));
      });
  return totals.refused > 0 ? kBadInput : totals.unconverged > 0 || totals.interrupted ? kNotConverged : kDone;
}

}  // namespace manychain::cli
