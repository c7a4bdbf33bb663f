// Numbers from the text of a flag or an argument, alike on every system and in every locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace manychain::detail {

/// Nothing unless all of the text is a number within the range of a double. `inf` is one, and `nan` is not.
[[nodiscard]] std::optional<double> read_double(std::string_view text);

/// Exactly, however it is written: 1000, 1e3 or 1000.0. Nothing for a sign, a fraction, or more than 64 bits.
[[nodiscard]] std::optional<std::uint64_t> read_whole(std::string_view text);

}  // namespace manychain::detail
