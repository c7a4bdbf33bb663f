// The library's messages, as users of R and Python are to read them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bindings/common/request.hpp"

namespace manychain::bindings {

/// With arguments in place of flags, and without the word "error", "warning" or "note" at its head.
[[nodiscard]] std::string reworded(const std::string& message, Language language);
[[nodiscard]] std::vector<std::string> reworded(std::vector<std::string> messages, Language language);

/// Whether a note is not worth showing.
[[nodiscard]] bool is_routine(const std::string& note);

struct Failure {
  bool is_of_input = false;      // or else of the machine
  std::string message;           // reworded
  std::optional<int> line = {};  // of the file or the model's text that the message starts with
};

/// The exception that is being handled, of whatever type.
[[nodiscard]] Failure current_failure(Language language);

}  // namespace manychain::bindings
