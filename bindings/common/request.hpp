// What the R and Python packages ask of the library, in the words of their arguments.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "manychain/model.hpp"

namespace manychain::bindings {

enum class Language { kR, kPython };

struct Request {
  Language language = Language::kR;
  ModelFiles files = {};
  RunOptions options = {};
  Output output = {};
};

/// Text may stand for a number, as for a seed above 2^53.
using Value = std::variant<bool, double, std::string, std::vector<double>>;

/// Throws InputError for another name or an unfit value. arguments.hpp lists the names.
void set(Request& request, const std::string& argument, const Value& value);

}  // namespace manychain::bindings
