// Named arrays of numbers: what every data format is read into.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/text/source.hpp"

namespace manychain::data {

/// The most elements of one array, and the most relations after unrolling loops.
#if defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
constexpr std::size_t kMaxElements = 500;  // keeps each input quick, and brings the limit within a fuzzer's reach
#else
constexpr std::size_t kMaxElements = 50'000'000;
#endif

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

/// A scalar has the single extent 1.
using Extents = boost::container::small_vector<int, 4>;

/// The product of the extents, or kMaxElements + 1 if it is larger.
[[nodiscard]] std::size_t element_count(const Extents& extents);

/// "a scalar", "a vector of 5", "a 3 by 2 array"
[[nodiscard]] std::string describe(const Extents& extents);

/// What is wrong with an array. It is an error only if something uses the array.
struct Fault {
  text::Span span;
  std::string message;
  text::Advice advice = {};
  text::Span other = {};  // where the name is set too. Its line is counted only for a message
  text::SourcePtr other_source = nullptr;
};

using Names = std::set<std::string, std::less<>>;

/// What a model may want of a file.
struct Usage {
  Names names;
  Names no_matrices = {};  // those of them that it does not use as a matrix, and so not as a data frame
  bool is_for_winbugs = false;
};

/// What an array of text holds, which may yet become the codes of a factor.
struct Text {
  Extents extents;
  std::vector<std::string> elements;           // column-major; "" is missing
  std::vector<std::string> other_labels = {};  // of the whole that it is a part of
};

struct Array {  // NOLINT(bugprone-exception-escape): moving a small_vector never allocates
  Extents extents;
  std::vector<double> values;  // column-major; NaN is missing
  bool numeric = true;         // text and lists may stand in a file as long as nothing uses them
  text::Span origin;
  text::SourcePtr source;
  bool is_column = false;                        // of a table, which often holds more than a model needs
  std::shared_ptr<const Fault> fault = nullptr;  // why it is not numeric, if that is known
  // These two tell whether data that the model lacks may be in something that is not numeric.
  std::size_t rows = 0;  // of a column that has a number in it
  Names members = {};    // the model's names among those inside a list or an object
  /// Of a column, if its table has an empty row that was left out but could be a row of missing values.
  std::optional<text::Span> below_empty_row = {};
  bool is_by_rows = false;                        // in its file, as only WinBUGS has it
  bool is_from_memory = false;                    // so that its source holds only its name
  std::shared_ptr<const Text> as_text = nullptr;  // if it is not numeric only because of its text
  std::vector<std::string> levels = {};           // if its values are the codes of a factor

  /// Makes it unusable for that reason, whose span lies in `source`.
  void spoil(Fault reason);
  /// Throws InputError if there is one.
  void raise_fault() const;
};

using Arrays = std::map<std::string, Array, std::less<>>;

/// Reorders values that were stored with the last index running fastest.
void make_column_major(Array& array);

/// If the name is taken, that becomes the array's fault.
void insert(Arrays& arrays, const std::string& name, Array array);

/// Inserts each of `more`.
void merge(Arrays& arrays, Arrays more);

/// Likewise, but in place of any array of the same name.
void replace(Arrays& arrays, Arrays more);

/// One warning for each array that is not `used`, but for a table only one, which leaves out its columns of text.
void warn_of_unused(const Arrays& arrays, const std::set<std::string_view>& used, std::vector<std::string>& warnings);

}  // namespace manychain::data
