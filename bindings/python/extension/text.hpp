// Text on its way to and from Python. Models and file names need not be valid UTF-8.
#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <vector>

namespace manychain::python {

namespace nb = nanobind;

inline std::string bytes_of(nb::handle text) {
  const nb::bytes bytes(text.attr("encode")("utf-8", "surrogateescape"));
  return {bytes.c_str(), bytes.size()};
}

inline nb::object text_of(const std::string& bytes) {
  return nb::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "replace");
}

inline nb::list texts_of(const std::vector<std::string>& lines) {
  nb::list result;
  for (const std::string& line : lines) result.append(text_of(line));
  return result;
}

}  // namespace manychain::python
