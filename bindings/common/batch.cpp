#include "bindings/common/batch.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "bindings/common/messages.hpp"
#include "manychain/detail/batch_table.hpp"

namespace manychain::bindings {

Batch batch(const Request& request, std::vector<DataSet> sets, const std::string& table) {
  const detail::BatchTable layout(request.files, request.options);
  Batch result;
  result.figure_names = layout.figure_names();
  result.figures.resize(result.figure_names.size());

  std::set<std::string> said;
  const Listener pass_on = sorting_messages(request, [&](const std::string& text) { result.warnings.push_back(text); });
  const auto tell_once = [&](const std::string& text, const std::string& file) {
    // Files of one kind get the same warnings.
    const std::string gist = text.substr(0, text.find('\n')).substr(text.starts_with(file + ":") ? file.size() : 0);
    if (said.insert(gist).second) pass_on(text);
  };
  RunOptions options = request.options;
  options.on_message = [&](const std::string& message) { tell_once(message, ""); };
  BatchOutput output{table, {}, false, request.output};
  output.checkpoint = std::exchange(output.each.checkpoint, {});
  output.resume = std::exchange(output.each.resume, false);

  const auto take = [&](const BatchFit& fit) {
    for (const std::string& text : fit.warnings) tell_once(text, fit.name);
    const std::string message = detail::BatchTable::message_of(fit);
    result.verdicts.push_back(verdict_of(fit));
    result.messages.push_back(message.empty() ? "" : reworded(message, request.language));
    result.json.push_back(to_json(fit));
    for (const detail::BatchTable::Row& row : layout.rows_of(fit)) {
      result.positions.push_back(static_cast<int>(fit.position));
      result.variables.push_back(row.variable);
      result.labels.push_back(row.label);
      for (std::size_t i = 0; i < row.figures.size(); ++i) result.figures[i].push_back(row.figures[i]);
    }
  };
  const BatchTotals totals = run_batch(request.files, data_sets_of(std::move(sets)), options, output, take);
  for (const std::string& text : totals.unsaved) tell_once(text, "");
  result.interrupted = totals.interrupted;
  return result;
}

}  // namespace manychain::bindings
