// A transition matrix, from memory or from a file, and the checks that make it one.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "host/text/source.hpp"

namespace manychain::markov {

/// The exact answers take time that grows with the cube of this.
constexpr std::size_t kMaxStates = 2000;

using Distribution = std::vector<double>;
using Rows = std::vector<Distribution>;

struct Matrix {
  std::vector<std::string> names;
  Rows rows;
};

/// Where an entry stands in its file. It is empty for a matrix from memory.
using Places = std::function<text::Span(std::size_t row, std::size_t column)>;

/// Throws InputError unless there are from 1 to kMaxStates.
void check_state_count(std::size_t states, const Places& places);

/// The matrix with a name for every state, and with rows that sum to 1. Rows that miss 1 by rounding are rescaled,
/// with a note. Throws InputError for any other fault.
[[nodiscard]] Matrix checked(Matrix matrix, const Places& places, std::vector<std::string>& notes);

/// A checked matrix from a table, with or without a header and row names.
[[nodiscard]] Matrix read_matrix(const text::Source& source, std::vector<std::string>& notes);

}  // namespace manychain::markov
