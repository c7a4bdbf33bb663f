#include "bindings/common/fit.hpp"

#include <algorithm>
#include <fstream>

#include "bindings/common/messages.hpp"
#include "manychain/errors.hpp"

namespace manychain::bindings {
namespace {

namespace fs = std::filesystem;

/// None if it was not saved.
std::string bytes_of(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  std::string bytes(error ? 0 : size, '\0');
  return std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)) ? bytes : "";
}

}  // namespace

Fit fit(const Request& request, std::string_view checkpoint) {
  const auto worded = [&](const auto& text) { return reworded(text, request.language); };
  const Model model = Model::load(request.files);
  Fit result{{}, {}, model.variables(), {}, std::string(checkpoint)};
  Output output = request.output;
  output.in_memory = !weighs_draws(request.options.method);
  if (output.checkpoint.empty() || !checkpoint.empty()) output.checkpoint_bytes = &result.checkpoint;
  RunOptions options = request.options;
  options.on_message = sorting_messages(request, [&](const std::string& text) { result.warnings.push_back(text); });
  for (const std::string& remark : model.warnings()) {
    // The earlier fit has given the notes on how the input is read.
    if (checkpoint.empty() || !remark.starts_with("note: ")) options.on_message(remark);
  }
  Chains chains(model, options, output);
  Summary& summary = result.summary = chains.finish();
  for (std::vector<std::string>* sentences : {&summary.problems, &summary.notes, &summary.unsaved})
    *sentences = worded(*sentences);
  if (summary.criteria) summary.criteria->warnings = worded(summary.criteria->warnings);
  if (summary.cross_validation) summary.cross_validation->warnings = worded(summary.cross_validation->warnings);
  std::ranges::copy(summary.unsaved, std::back_inserter(result.warnings));
  try {
    result.draws = chains.saved_draws();
  } catch (const MachineError& error) {
    result.warnings.push_back("the fit has no draws: " + worded(error.what()));
  }
  if (!output.checkpoint.empty()) result.checkpoint = bytes_of(output.checkpoint);
  return result;
}

std::vector<std::string> check(const Request& request) {
  const Model model = Model::load(request.files);
  model.check(request.options);
  std::vector<std::string> warnings;
  std::ranges::for_each(model.warnings(),
                        sorting_messages(request, [&](const std::string& text) { warnings.push_back(text); }));
  return warnings;
}

std::string explain(const Request& request, const std::string& what) {
  const Model model = Model::load(request.files);
  if (what == "ir") return model.ir(request.options);
  if (what == "source") return model.generated_source(request.options);
  if (what != "plan") throw InputError(R"(`what` takes "plan", "ir" or "source")");
  return reworded(model.explain(request.options), request.language);
}

}  // namespace manychain::bindings
