#include "host/io/data/formats.hpp"

#include <algorithm>

#include "host/io/data/columns.hpp"
#include "host/io/data/json.hpp"
#include "host/io/data/r_dump.hpp"
#include "host/io/data/records.hpp"

namespace manychain::data {
namespace {

std::string_view from(std::string_view text, std::size_t place) { return text.substr(std::min(place, text.size())); }

std::string_view after_comments(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\n\f\xC2\xA0";
  text = from(text, text.find_first_not_of(kBlanks));
  while (text.starts_with('#')) text = from(text, text.find_first_not_of(kBlanks, text.find('\n')));
  return text;
}

/// What follows the bare or quoted name that starts the text.
std::string_view after_name(std::string_view text) {
  if (text.find_first_of("\"'`") == 0) return after_comments(from(from(text, text.find(text[0], 1)), 1));
  return after_comments(from(text, text.find_first_of(" \t\n,;<=(")));
}

bool is_r(std::string_view text) {
  if (text.empty() || text.starts_with("/*")) return true;
  const std::string_view next = after_name(text);
  if (next.starts_with('(') && (text.starts_with("list") || text.starts_with("structure"))) {
    if (text.find_first_of(" \t\n(") == (text[0] == 'l' ? 4 : 9)) return true;
  }
  if (next.starts_with('=') && !text.starts_with("sep=")) return true;
  // A script may open with other lines, and R's reader explains those better than the table's would.
  constexpr int kLines = 8;
  for (int line = 0; line < kLines; ++line) {
    if (after_name(text).starts_with("<-")) return true;
    text = after_comments(from(text, text.find('\n')));
  }
  return false;
}

bool is_json(std::string_view text) {
  if (text.starts_with('{')) return true;
  // After a line of other text it is invalid, but still no table.
  const std::string_view second = after_comments(from(text, text.find('\n')));
  if (second.starts_with('{') && after_comments(second.substr(1)).starts_with('"')) return true;
  return text.starts_with('[') && after_comments(text.substr(1)).find_first_of("{[\"-0123456789") == 0;
}

}  // namespace

bool is_table(const text::Source& source) {
  const std::string_view start = after_comments(source.text);
  return !is_json(start) && !is_r(start);
}

Arrays read_arrays(const text::SourcePtr& source, ArrayOrder order, const Usage& usage,
                   std::vector<std::string>& notes) {
  const std::string_view start = after_comments(source->text);
  if (start.empty()) notes.push_back(source->name + ": warning: the file holds no data");
  if (is_json(start)) return read_json(source, usage.names);
  return is_r(start) ? read_r_dump(source, order, usage, notes) : read_columns(source, usage, notes);
}

}  // namespace manychain::data
