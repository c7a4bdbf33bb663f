// Bad input for the readers, and what they say about it.
#pragma once

#include <random>
#include <string>
#include <string_view>

#include "manychain/errors.hpp"

namespace manychain::test {

constexpr std::string_view kAccepted = "(accepted)";

/// The message of the InputError that `read` throws, or kAccepted. Any other exception fails the test.
template <class Read>
std::string refusal(const Read& read) {
  try {
    read();
  } catch (const InputError& error) {
    return error.what();
  }
  return std::string(kAccepted);
}

inline std::string repeat(std::string_view piece, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += piece;
  return text;
}

/// The text after up to three edits: a random byte, a cut, or a piece copied from elsewhere in it.
inline std::string damaged(std::string text, std::mt19937& engine) {
  for (auto edits = 1 + engine() % 3; edits > 0; --edits) {
    const std::size_t place = engine() % text.size();
    const std::size_t length = 1 + engine() % 6;
    const auto kind = engine() % 3;
    if (kind == 0) text[place] = static_cast<char>(engine());
    if (kind == 1) text.erase(place, length);
    if (kind == 2) text.insert(place, text.substr(engine() % text.size(), length));
  }
  return text;
}

}  // namespace manychain::test
