#include "convert.hpp"

#include <cpp11/as.hpp>
#include <cpp11/doubles.hpp>
#include <cpp11/function.hpp>
#include <cpp11/integers.hpp>
#include <cpp11/strings.hpp>
#include <stdexcept>
#include <utility>
#include <vector>

namespace manychain::r {
namespace {

constexpr std::chrono::milliseconds kVisitInterval{100};

// None for NULL.
std::vector<std::string> texts_of(SEXP value) {
  return Rf_isNull(value) ? std::vector<std::string>{} : cpp11::as_cpp<std::vector<std::string>>(value);
}

std::vector<int> extents_of(SEXP value) {
  const SEXP extents = Rf_getAttrib(value, R_DimSymbol);
  return Rf_length(extents) > 1 ? cpp11::as_cpp<std::vector<int>>(extents) : std::vector<int>{};
}

Array to_array(SEXP value) {
  if (TYPEOF(value) != REALSXP) {
    const cpp11::list faulty(value);
    const SEXP text = faulty["text"];
    return {.values = {},
            .extents = extents_of(text),
            .fault = cpp11::as_cpp<std::string>(faulty["fault"]),
            .members = texts_of(faulty["members"]),
            .levels = texts_of(faulty["levels"]),
            .text = texts_of(text)};
  }
  const double* numbers = cpp11::safe[REAL](value);
  return {.values = {numbers, numbers + Rf_xlength(value)},
          .extents = extents_of(value),
          .levels = texts_of(Rf_getAttrib(value, R_LevelsSymbol))};
}

bindings::Value to_value(SEXP value) {
  if (TYPEOF(value) == LGLSXP) return cpp11::as_cpp<bool>(value);
  if (TYPEOF(value) == STRSXP) return cpp11::as_cpp<std::string>(value);
  if (Rf_length(value) != 1) return cpp11::as_cpp<std::vector<double>>(value);
  return cpp11::as_cpp<double>(value);
}

// R may jump out of these two, so they hold nothing with a destructor.
SEXP show_and_poll(void* text) {
  const char* message = static_cast<const char*>(text);
  if (*message != '\0') {
    const SEXP line = PROTECT(Rf_ScalarString(Rf_mkCharCE(message, CE_UTF8)));
    const SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("manychain"))));
    Rf_eval(PROTECT(Rf_lang2(Rf_install("show_during_run"), line)), package);
    UNPROTECT(4);
  }
  R_CheckUserInterrupt();
  return R_NilValue;
}

SEXP record_interrupt(SEXP /*condition*/, void* interrupted) {
  *static_cast<bool*>(interrupted) = true;
  return R_NilValue;
}

}  // namespace

Arrays to_arrays(const cpp11::list& values) {
  Arrays arrays;
  if (values.empty()) return arrays;
  const cpp11::strings names(values.names());
  for (R_xlen_t i = 0; i < values.size(); ++i) arrays.emplace(std::string(names[i]), to_array(values[i]));
  return arrays;
}

std::string_view bytes_of(const cpp11::raws& raw) {
  return {reinterpret_cast<const char*>(RAW(raw)), static_cast<std::size_t>(raw.size())};
}

bindings::Request to_request(const cpp11::list& from) {
  using Texts = std::vector<std::string>;
  bindings::Request request;
  ModelFiles& files = request.files;
  files.model = cpp11::as_cpp<std::string>(from["name"]);
  files.text = bytes_of(from["text"]);
  files.monitors = cpp11::as_cpp<Texts>(from["monitor"]);
  files.arrays = to_arrays(from["data"]);
  for (const SEXP inits : cpp11::list(from["inits"])) files.init_arrays.push_back(to_arrays(inits));
  for (const std::string& file : cpp11::as_cpp<Texts>(from["data_files"])) files.data.emplace_back(file);
  for (const std::string& file : cpp11::as_cpp<Texts>(from["inits_files"])) files.inits.emplace_back(file);

  const cpp11::list settings(from["settings"]);
  const cpp11::strings names(settings.names());
  for (R_xlen_t i = 0; i < settings.size(); ++i) bindings::set(request, names[i], to_value(settings[i]));
  return request;
}

void signal_failure(const bindings::Failure& failure) {
  cpp11::package("manychain")["fail"](failure.is_of_input ? "manychain_input_error" : "manychain_machine_error",
                                      failure.message);
  throw std::logic_error("R returned from an error");
}

void Watcher::attach(RunOptions& options) {
  options.on_progress = [this](const Progress& progress) { return goes_on(progress); };
}

void Watcher::note(const std::string& text) {
  if (shows_progress_) visit_r(erased_line() + text + "\n");
}

bool Watcher::was_interrupted() {
  // This also takes a second Ctrl-C, which would otherwise lose what the first one kept.
  visit_r(erased_line());
  const bool interrupted = std::exchange(interrupted_, false);
  if (jump_) std::rethrow_exception(std::exchange(jump_, nullptr));
  return interrupted;
}

bool Watcher::goes_on(const Progress& progress) {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_visit_ >= kVisitInterval) {
    last_visit_ = now;
    std::string message;
    if (shows_progress_) {
      message = "\r" + to_string(progress);
      if (message.size() < line_width_) message.resize(line_width_, ' ');
      line_width_ = message.size();
    }
    visit_r(message);
  }
  return !interrupted_ && !jump_;
}

// A jump must not cross the library's frames, so it waits as an exception until the run has returned.
void Watcher::visit_r(const std::string& message) {
  if (jump_) return;
  try {
    cpp11::unwind_protect([&] {
      const SEXP classes = PROTECT(Rf_mkString("interrupt"));
      R_tryCatch(show_and_poll, const_cast<char*>(message.c_str()), classes, record_interrupt, &interrupted_, nullptr,
                 nullptr);
      UNPROTECT(1);
    });
  } catch (const cpp11::unwind_exception&) {
    jump_ = std::current_exception();
  }
}

std::string Watcher::erased_line() {
  const std::size_t width = std::exchange(line_width_, 0);
  return width == 0 ? "" : "\r" + std::string(width - 1, ' ') + "\r";
}

}  // namespace manychain::r
