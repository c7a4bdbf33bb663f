#include "host/io/data/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>

#include "host/io/data/cells.hpp"
#include "host/text/lexer.hpp"
#include "host/text/numbers.hpp"

namespace manychain::data {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kWordCharacters = "+-.0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// NA, NaN and the infinities, which JSON has no numbers for.
std::optional<double> special_number(std::string_view word) {
  if (word.empty() || std::isalpha(static_cast<unsigned char>(word.back())) == 0) return std::nullopt;
  if (is_missing(word)) return kMissing;
  const std::optional<double> number = read_number(word, '.');
  return number && std::isinf(*number) ? number : std::nullopt;
}

bool is_out_of_range(std::string_view word) {
  constexpr std::size_t kLongestInRange = 300;
  if (word.size() <= kLongestInRange && word.find_first_of("eE") == std::string_view::npos) return false;
  double number = 0;
  const auto [stop, error] = text::parse_double(word, number);
  return error == std::errc::result_out_of_range && stop == word.data() + word.size() &&
         word.find('-', 1) == std::string_view::npos;  // a tiny one is 0
}

/// Python and Stan write NaN and Infinity bare. The parser stops at those, and at a huge number. Each becomes a 0 in
/// the place of its last letter, so that all places stay.
std::string with_zeros_for_specials(std::string json) {
  bool in_string = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '"') in_string = !in_string;
    if (json[i] == '\\') ++i;
    if (in_string || i >= json.size()) continue;
    const std::size_t length = std::min(json.find_first_not_of(kWordCharacters, i), json.size()) - i;
    if (length == 0) continue;
    const std::string_view word = std::string_view(json).substr(i, length);
    if (special_number(word) || is_out_of_range(word)) {
      std::fill_n(&json[i], length, ' ');
      json[i + length - 1] = '0';
    }
    i += length - 1;
  }
  return json;
}

/// Tells how far the parser has read, which its events do not.
struct Cursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* place;
  std::size_t* consumed;

  reference operator*() const { return *place; }
  Cursor& operator++() {
    ++place;
    ++*consumed;
    return *this;
  }
  bool operator==(const Cursor& other) const { return place == other.place; }
};

/// Takes the parser's events, so that no tree of the file is built.
class JsonReader final : public Json::json_sax_t {
 public:
  JsonReader(text::SourcePtr source, const Names& used) : source_(std::move(source)), used_(used) {}

  Arrays read() {
    const std::string json = with_zeros_for_specials(source_->text);
    Json::sax_parse(Cursor{json.data(), &consumed_}, Cursor{json.data() + json.size(), &consumed_}, this);
    return std::move(arrays_);
  }

  bool null() override {
    if (texts_ && counts_.size() == 2) texts_->emplace_back();
    return add(kMissing);
  }
  bool boolean(bool value) override { return add(value ? 1 : 0); }
  bool number_integer(number_integer_t value) override { return add(static_cast<double>(value)); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }

  bool number_unsigned(number_unsigned_t value) override {
    // The parser has read one character past the number.
    const std::string_view before = std::string_view(source_->text).substr(0, consumed_ - 1);
    const std::string_view word = before.substr(before.find_last_not_of(kWordCharacters) + 1);
    if (is_out_of_range(word) && array_.numeric) {
      array_.spoil({{source_.get(), before.size() - word.size(), word.size()},
                    fmt::format("`{:.40}` in `{:.40}` is outside the range of a double", word, name_)});
    }
    return add(special_number(word).value_or(static_cast<double>(value)));
  }

  bool string(string_t& value) override {
    const std::optional<double> number = special_number(value);
    if (texts_ && counts_.size() == 2) texts_->push_back(is_missing(value) ? "" : value);
    if (!number && array_.numeric) {
      array_.spoil({last_string(),
                    fmt::format("the text `{:.40}` in `{:.40}` is not a number", label(value), name_),
                    {.help = "write a number without quotes, or null if it is missing"}});
    }
    return add(number.value_or(kMissing));
  }

  bool start_object(std::size_t /*size*/) override {
    if (!counts_.empty() && array_.numeric) {
      array_.spoil({last_character(),
                    fmt::format("`{:.40}` holds an object, not numbers", name_),
                    {.help = "give each array as a member of the outermost object"}});
    }
    return open();
  }

  bool key(string_t& name) override {
    if (counts_.size() > 1) {
      if (used_.contains(name)) array_.members.insert(name);
      return true;
    }
    name_ = label(name);
    array_ = {};
    array_.origin = last_string();
    array_.source = source_;
    rank_.reset();
    texts_.reset();
    if (used_.contains(name_)) texts_.emplace();
    return true;
  }

  bool end_object() override {
    counts_.pop_back();
    return counts_.empty() || end_value();
  }

  bool start_array(std::size_t /*size*/) override {
    if (counts_.empty()) {
      text::fail(last_character(), "JSON data must be one object of named values, but this is an array",
                 {.help = R"(write {"N": 2, "y": [1.5, 2]}; in pandas, that is to_dict("list"))"});
    }
    return open();
  }

  bool end_array() override {
    const int count = counts_.back();
    if (count == 0) check_rank();
    counts_.pop_back();
    const std::size_t dimension = counts_.size() - 1;
    if (!array_.numeric && dimension == 0 && texts_ && std::ssize(*texts_) == count)
      array_.as_text = std::make_shared<const Text>(Text{{count}, std::move(*texts_)});
    if (!array_.numeric) return end_value();
    if (array_.extents.size() <= dimension) array_.extents.resize(dimension + 1, -1);
    int& extent = array_.extents[dimension];
    if (extent >= 0 && extent != count) {
      array_.spoil({last_character(),
                    fmt::format("`{:.40}` is ragged: this array has {}, but those before it have {}", name_,
                                text::counted(count, "element"), extent),
                    {.help = "fill the shorter ones with null"}});
    } else {
      extent = count;
    }
    return end_value();
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    std::string_view cause = error.what();  // "[id] place and context - cause; last read: ..."
    const std::size_t dash = cause.find(" - ");
    cause = cause.substr(dash == std::string_view::npos ? cause.find("] ") + 2 : dash + 3);
    cause = cause.substr(0, cause.find("; last read"));
    const std::size_t end = source_->text.find_last_not_of(" \t\n", consumed_ - 1);
    text::fail({source_.get(), end == std::string::npos ? 0 : end, 1},
               fmt::format("invalid JSON{}: {:.120}", name_.empty() ? "" : fmt::format(" at `{:.40}`", name_), cause),
               {.help = cause.find("end of input;") != std::string_view::npos ? "the file seems to be cut short" : ""});
  }

 private:
  [[nodiscard]] text::Span last_character() const { return {source_.get(), consumed_ - 1, 1}; }

  [[nodiscard]] text::Span last_string() const {
    const std::size_t start = source_->text.rfind('"', consumed_ - 2);
    return {source_.get(), start, consumed_ - start};
  }

  bool open() {
    counts_.push_back(0);
    if (counts_.size() == text::kMaxNesting + 1)
      array_.spoil({last_character(), fmt::format("nested more than {} deep", text::kMaxNesting)});
    return true;
  }

  /// All numbers of an array lie equally deep.
  void check_rank() {
    if (rank_.value_or(counts_.size()) != counts_.size() && array_.numeric) {
      array_.spoil({last_character(), fmt::format("`{:.40}` is ragged: it mixes numbers and arrays", name_)});
    }
    rank_ = counts_.size();
  }

  bool add(double value) {
    if (counts_.empty()) text::fail(last_character(), "JSON data must be one object of named values");
    check_rank();
    if (array_.numeric) array_.values.push_back(value);
    if (array_.values.size() > kMaxElements)
      array_.spoil({array_.origin, fmt::format("`{:.40}` has more than {} elements", name_, kMaxElements)});
    return end_value();
  }

  bool end_value() {
    ++counts_.back();
    if (counts_.size() > 1) return true;
    if (array_.extents.empty()) array_.extents = {1};
    if (array_.numeric) make_column_major(array_);
    insert(arrays_, name_, std::exchange(array_, {}));
    return true;
  }

  text::SourcePtr source_;
  const Names& used_;
  std::size_t consumed_ = 0;
  Arrays arrays_;
  std::vector<int> counts_;  // the values so far in each object and array that is open
  std::string name_;
  Array array_;
  std::optional<std::size_t> rank_;
  std::optional<std::vector<std::string>> texts_;  // its strings and nulls, if the model uses it
};

}  // namespace

Arrays read_json(const text::SourcePtr& source, const Names& used) { return JsonReader(source, used).read(); }

}  // namespace manychain::data
