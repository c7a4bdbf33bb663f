// What crosses from R to the library and back: values, failures and interrupts.
#pragma once

#include <chrono>
#include <cpp11/list.hpp>
#include <cpp11/protect.hpp>
#include <cpp11/raws.hpp>
#include <exception>
#include <string>
#include <string_view>

#include "bindings/common/messages.hpp"
#include "manychain/model.hpp"

namespace manychain::r {

/// Takes what `prepare_values` returns in R.
[[nodiscard]] Arrays to_arrays(const cpp11::list& values);

/// Takes what `new_request` returns in R.
[[nodiscard]] bindings::Request to_request(const cpp11::list& from);
[[nodiscard]] std::string_view bytes_of(const cpp11::raws& raw);

/// Signals it as an R error of the class manychain_input_error or manychain_machine_error.
[[noreturn]] void signal_failure(const bindings::Failure& failure);

/// Returns `body()`, or signals what that throws. R's own jumps pass through.
template <class Body>
auto guarded(Body&& body) -> decltype(body()) {
  bindings::Failure failure;
  try {
    return body();
  } catch (const cpp11::unwind_exception&) {
    throw;
  } catch (...) {
    failure = bindings::current_failure(bindings::Language::kR);
  }
  signal_failure(failure);
}

/// Lets R show progress and take Ctrl-C during a run. It must outlive the chains whose options it is attached to.
class Watcher {
 public:
  explicit Watcher(bool shows_progress = false) : shows_progress_(shows_progress) {}
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  void attach(RunOptions& options);
  void show_progress(bool shows) { shows_progress_ = shows; }

  /// A message on a line of its own, if progress is shown. It does not throw.
  void note(const std::string& text);

  /// Call this after each run, before any other use of R. It ends the progress line, and makes ready for another run.
  /// If R tried to jump out of the run, as on a time limit or to a handler of messages, this carries on with the jump.
  [[nodiscard]] bool was_interrupted();
  [[nodiscard]] bool is_stopping() const { return interrupted_ || jump_; }

 private:
  bool goes_on(const Progress& progress);
  void visit_r(const std::string& message);
  std::string erased_line();

  bool shows_progress_;
  bool interrupted_ = false;
  std::exception_ptr jump_;
  std::size_t line_width_ = 0;
  std::chrono::steady_clock::time_point last_visit_;
};

}  // namespace manychain::r
