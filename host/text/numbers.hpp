#pragma once

#include <charconv>
#include <string_view>

namespace manychain::text {

/// Reads the double at the start of `text` as std::from_chars does, whatever the locale. A hexadecimal one has no `0x`.
[[nodiscard]] std::from_chars_result parse_double(std::string_view text, double& number, bool is_hex = false);

/// The same where the standard library lacks that function, as libc++ does. It reads no brackets after `nan`.
[[nodiscard]] std::from_chars_result parse_double_by_strtod(std::string_view text, double& number, bool is_hex = false);

}  // namespace manychain::text
