// The library's messages, as users of R and Python are to read them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bindings/common/request.hpp"

namespace manychain::bindings {

/// With arguments in place of flags, and without the word "error", "warning" or "note" at its head.
[[nodiscard]] std::string reworded(const std::string& message, Language language);
[[nodiscard]] std::vector<std::string> reworded(std::vector<std::string> messages, Language language);

using Listener = std::function<void(const std::string&)>;

/// Rewords the library's messages, and hands the warnings to `warn` and the notes that are worth reading at once to
/// the request's `on_message`. It refers to the request.
[[nodiscard]] Listener sorting_messages(const Request& request, Listener warn);

struct Failure {
  bool is_of_input = false;      // or else of the machine
  std::string message;           // reworded
  std::optional<int> line = {};  // of the file or the model's text that the message starts with
};

/// The exception that is being handled, of whatever type.
[[nodiscard]] Failure current_failure(Language language);

}  // namespace manychain::bindings
