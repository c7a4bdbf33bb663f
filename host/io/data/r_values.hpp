// R's vectors, arrays and data frames, as `dump` and `dput` write them.
#pragma once

#include "host/text/arrays.hpp"
#include "host/text/lexer.hpp"

namespace manychain::data {

constexpr const char* kNotRun = "the file is read, not run; run it in R and save the values with dump()";

/// The elements of a string or a `c(...)` of strings at the next token, with "" for NA. None for anything else.
[[nodiscard]] std::vector<std::string> strings_at(text::Lexer ahead);

class RValueReader {
 public:
  struct Context {
    std::string_view name;
    bool is_used = false;           // only then is a data frame made a matrix
    bool from_dput = false;         // which rounds to 15 digits
    const Arrays* scope = nullptr;  // the variables so far, if they can hide T and F
  };

  /// Thrown at a value that is not understood.
  struct Unreadable {
    Fault fault;
  };

  explicit RValueReader(text::Lexer& tokens) : tokens_(tokens) {}

  /// The value at the next token. Text and lists give an array that is not numeric.
  [[nodiscard]] Array read(const Context& context);
  /// Whether the last value had WinBUGS's `.Data =`.
  [[nodiscard]] bool was_tagged() const { return tagged_; }
  /// Whether its extents were `dim =`, and not `.Dim =`.
  [[nodiscard]] bool had_plain_dim() const { return has_plain_dim_; }

  /// "expected EXPECTED in `NAME`, but found ...", at the next token.
  [[nodiscard]] Fault unexpected(std::string_view expected, const char* help = "") const;

 private:
  void append_value(Array& array);
  void append_numbers(Array& array);
  void append_call(Array& array);
  void append(Array& array, Array part, const text::Span& place);
  double number();
  void make_room(const Array& array, double count, const text::Span& place);
  template <class Read>
  void arguments(const Read& read);
  Array structure();
  Names classes();
  void set_extents(Array& array, const Array& dimensions, const text::Span& place) const;
  void decode_integer64(Array& array, const text::Span& place) const;
  Array join_columns(const std::vector<Array>& columns, const text::Span& place) const;

  text::Lexer& tokens_;
  Context context_;
  bool tagged_ = false;
  bool has_plain_dim_ = false;
  int depth_ = 0;
  std::size_t longest_number_ = 0;  // in this value, in characters
  double numbers_ = 0;              // in the whole file
};

}  // namespace manychain::data
