#include "bindings/common/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "bindings/common/arguments.hpp"
#include "manychain/detail/numbers.hpp"
#include "manychain/errors.hpp"

namespace manychain::bindings {
namespace {

/// Reads one value as whatever its argument takes.
class Setter {
 public:
  Setter(const std::string& argument, const Value& value) : argument_(argument), value_(value) {}

  void operator()(bool& target) const {
    if (!std::holds_alternative<bool>(value_)) refuse("a truth value");
    target = std::get<bool>(value_);
  }

  void operator()(double& target) const {
    std::optional<double> number;
    if (const double* given = std::get_if<double>(&value_)) number = *given;
    if (const std::string* text = std::get_if<std::string>(&value_)) number = detail::read_double(*text);
    if (!number || std::isnan(*number)) refuse("a number");
    target = *number;
  }

  template <std::integral Whole>
  void operator()(Whole& target) const {
    const std::optional<std::uint64_t> number = whole_number();
    if (!number || !std::in_range<Whole>(*number))
      refuse(fmt::format("a whole number from 0 to {}", std::numeric_limits<Whole>::max()));
    target = static_cast<Whole>(*number);
  }

  template <class Choice>
  requires std::is_enum_v<Choice>
  void operator()(Choice& target) const {
    const std::vector<std::string> words = detail::words_of(target);
    const std::string* given = std::get_if<std::string>(&value_);
    const auto found = given != nullptr ? std::ranges::find(words, *given) : words.end();
    if (found == words.end()) refuse(fmt::format("one of \"{}\"", fmt::join(words, "\", \"")));
    target = static_cast<Choice>(found - words.begin());
  }

  void operator()(std::filesystem::path& target) const {
    const std::string* given = std::get_if<std::string>(&value_);
    if (given == nullptr || given->empty() || given->find('\0') != std::string::npos) refuse("the name of a file");
    target = *given;
  }

  void operator()(std::string& target) const {
    if (!std::holds_alternative<std::string>(value_)) refuse("a name");
    target = std::get<std::string>(value_);
  }

  void operator()(std::vector<std::filesystem::path>& target) const { (*this)(target.emplace_back()); }

  void operator()(std::vector<double>& probabilities) const {
    if (const auto* several = std::get_if<std::vector<double>>(&value_)) probabilities = *several;
    if (const double* one = std::get_if<double>(&value_)) probabilities = {*one};
    if (probabilities.empty() || !std::ranges::all_of(probabilities, [](double x) { return x > 0 && x < 1; }))
      refuse("probabilities between 0 and 1");
  }

  template <class Inner>
  void operator()(std::optional<Inner>& target) const {
    Inner inner{};
    (*this)(inner);
    target = inner;
  }

 private:
  /// One that a double cannot hold comes as text.
  [[nodiscard]] std::optional<std::uint64_t> whole_number() const {
    if (const std::string* text = std::get_if<std::string>(&value_)) return detail::read_whole(*text);
    const double* given = std::get_if<double>(&value_);
    if (given == nullptr || *given < 0 || *given >= 0x1p64 || *given != std::floor(*given)) return std::nullopt;
    return static_cast<std::uint64_t>(*given);
  }

  [[noreturn]] void refuse(const std::string& wanted) const {
    std::string given = "a truth value";
    if (const double* one = std::get_if<double>(&value_)) given = fmt::to_string(*one);
    if (const std::string* text = std::get_if<std::string>(&value_)) given = '"' + *text + '"';
    if (const auto* several = std::get_if<std::vector<double>>(&value_))
      given = fmt::format("[{}]", fmt::join(*several, ", "));
    throw InputError(fmt::format("`{}` takes {}, not {}", argument_, wanted, given));
  }

  const std::string& argument_;
  const Value& value_;
};

}  // namespace

void set(Request& request, const std::string& argument, const Value& value) {
  bool is_known = false;
  for_each_argument(request, [&](std::string_view name, auto& target) {
    if (name != argument) return;
    Setter(argument, value)(target);
    is_known = true;
  });
  if (!is_known) throw InputError(fmt::format("there is no argument `{}`", argument));
}

}  // namespace manychain::bindings
