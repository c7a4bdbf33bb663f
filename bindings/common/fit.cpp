#include "bindings/common/fit.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <limits>

#include "bindings/common/messages.hpp"
#include "manychain/errors.hpp"

namespace manychain::bindings {
namespace {

namespace fs = std::filesystem;

/// The file through which a fit's checkpoint passes, in a folder of its own. No message is to name it.
class Passage {
 public:
  Passage() {
    std::error_code error;
    std::string name = fs::temp_directory_path(error) / "manychain-fit-XXXXXX";
    if (!error && mkdtemp(name.data()) == nullptr) error.assign(errno, std::generic_category());
    if (error) throw MachineError("cannot make a temporary folder: " + error.message());
    file_ = fs::path(name) / "checkpoint";
  }
  Passage(const Passage&) = delete;
  Passage& operator=(const Passage&) = delete;
  ~Passage() {
    std::error_code ignored;
    fs::remove_all(file_.parent_path(), ignored);
  }

  [[nodiscard]] const fs::path& file() const { return file_; }

  void write(std::string_view bytes) const {
    if (!(std::ofstream(file_, std::ios::binary) << bytes << std::flush))
      throw MachineError("cannot write to the temporary folder");
  }

  [[nodiscard]] std::string hidden_in(std::string message) const {
    const std::string name = file_;
    boost::replace_all(message, "from " + name + " with --resume", "with `update`");
    boost::erase_all(message, ". The file becomes " + name + ".previous");
    boost::replace_all(message, "to start afresh, give --checkpoint another name", "fit the model afresh");
    return boost::replace_all_copy(message, name, "the fit");
  }

 private:
  fs::path file_;
};

/// None if it was not saved.
std::string bytes_of(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  std::string bytes(error ? 0 : size, '\0');
  return std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)) ? bytes : "";
}

std::vector<std::string> warnings_of(const Model& model, Language language) {
  std::vector<std::string> warnings;
  for (const std::string& warning : model.warnings()) warnings.push_back(reworded(warning, language));
  return warnings;
}

bool is_routine(const std::string& note) {
  return note.starts_with("note: using the") || note.starts_with("note: staying on the") ||
         note.starts_with("note: resuming from");
}

Fit fit_through(const Passage& passage, const Request& request, std::string_view checkpoint) {
  const auto worded = [&](const std::string& text) { return reworded(passage.hidden_in(text), request.language); };
  Output output = request.output;
  output.in_memory = request.options.method == Method::kMcmc;
  if (!checkpoint.empty()) {
    if (!output.checkpoint.empty()) throw InputError("a fit goes on from its own state, and not from --checkpoint");
    passage.write(checkpoint);
  }
  if (output.checkpoint.empty() && !output.resume && !output.checkpoint_seconds) {
    output.checkpoint = passage.file();
    output.resume = true;
    output.checkpoint_seconds = std::numeric_limits<double>::infinity();
  }
  const Model model = Model::load(request.files);
  Fit result{{}, {}, model.variables(), warnings_of(model, request.language), {}};
  RunOptions options = request.options;
  options.on_message = [&](const std::string& message) {
    if (!message.starts_with("note: ")) return result.warnings.push_back(worded(message));
    if (request.options.on_message && !is_routine(message)) request.options.on_message(worded(message));
  };
  Chains chains(model, options, output);
  Summary& summary = result.summary = chains.finish();
  for (std::vector<std::string>* sentences : {&summary.problems, &summary.notes, &summary.unsaved})
    std::ranges::transform(*sentences, sentences->begin(), worded);
  if (summary.criteria) std::ranges::transform(summary.criteria->warnings, summary.criteria->warnings.begin(), worded);
  std::ranges::copy(summary.unsaved, std::back_inserter(result.warnings));
  try {
    result.draws = chains.saved_draws();
  } catch (const MachineError& error) {
    result.warnings.push_back("the fit has no draws: " + worded(error.what()));
  }
  result.checkpoint = bytes_of(output.checkpoint);
  return result;
}

}  // namespace

Fit fit(const Request& request, std::string_view checkpoint) {
  const Passage passage;
  try {
    return fit_through(passage, request, checkpoint);
  } catch (const InputError& error) {
    throw InputError(passage.hidden_in(error.what()));
  } catch (const MachineError& error) {
    throw MachineError(passage.hidden_in(error.what()));
  }
}

std::vector<std::string> check(const Request& request) {
  const Model model = Model::load(request.files);
  model.check(request.options);
  return warnings_of(model, request.language);
}

std::string explain(const Request& request, const std::string& what) {
  const Model model = Model::load(request.files);
  if (what == "ir") return model.ir(request.options);
  if (what == "source") return model.generated_source(request.options);
  if (what != "plan") throw InputError(R"(`what` takes "plan", "ir" or "source")");
  return reworded(model.explain(request.options), request.language);
}

}  // namespace manychain::bindings
