#include "host/text/numbers.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <locale>
#include <string>

#include "manychain/detail/numbers.hpp"

namespace manychain::text {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";
constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";

bool take_one_of(std::string_view& text, std::string_view characters) {
  const bool found = !text.empty() && characters.find(text[0]) != std::string_view::npos;
  if (found) text.remove_prefix(1);
  return found;
}

std::string_view take_all_of(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

/// It takes nothing, and is 0, unless digits follow one of the `letters` and its sign.
std::int64_t take_exponent(std::string_view& text, std::string_view letters) {
  constexpr std::int64_t kBeyondAnyMantissa = 1'000'000'000'000;
  std::string_view rest = text;
  if (!take_one_of(rest, letters)) return 0;
  const bool is_negative = rest.starts_with('-');
  take_one_of(rest, "+-");
  const std::string_view digits = take_all_of(rest, kDecimalDigits);
  if (!digits.empty()) text = rest;
  std::int64_t exponent = 0;
  for (const char digit : digits) exponent = std::min(10 * exponent + (digit - '0'), kBeyondAnyMantissa);
  return is_negative ? -exponent : exponent;
}

}  // namespace

std::from_chars_result parse_double(std::string_view text, double& number, bool is_hex) {
#if defined(__cpp_lib_to_chars)
  return std::from_chars(text.data(), text.data() + text.size(), number,
                         is_hex ? std::chars_format::hex : std::chars_format::general);
#else
  return parse_double_by_strtod(text, number, is_hex);
#endif
}

std::from_chars_result parse_double_by_strtod(std::string_view text, double& number, bool is_hex) {
  using Limits = std::numeric_limits<double>;
  std::string_view rest = text;
  const double sign = take_one_of(rest, "-") ? -1 : 1;
  for (const std::string_view word : {"infinity", "inf", "nan"}) {
    if (!boost::istarts_with(rest, word, std::locale::classic())) continue;
    number = std::copysign(word == "nan" ? Limits::quiet_NaN() : Limits::infinity(), sign);
    return {rest.data() + word.size(), std::errc()};
  }

  // The point is all that strtod takes from the locale, so it goes into the exponent.
  const std::string_view digits = is_hex ? kHexDigits : kDecimalDigits;
  std::string mantissa(take_all_of(rest, digits));
  const std::string_view fraction = take_one_of(rest, ".") ? take_all_of(rest, digits) : "";
  mantissa += fraction;
  if (mantissa.empty()) return {text.data(), std::errc::invalid_argument};
  const std::int64_t exponent = take_exponent(rest, is_hex ? "pP" : "eE") - (is_hex ? 4 : 1) * std::ssize(fraction);
  const std::string plain = (is_hex ? "0x" + mantissa + 'p' : mantissa + 'e') + std::to_string(exponent);
  const double size = std::strtod(plain.c_str(), nullptr);
  if (std::isinf(size) || (size == 0 && mantissa.find_first_not_of('0') != std::string::npos))
    return {rest.data(), std::errc::result_out_of_range};
  number = sign * size;
  return {rest.data(), std::errc()};
}

}  // namespace manychain::text

namespace manychain::detail {

std::optional<double> read_double(std::string_view text) {
  double number = 0;
  const auto [stop, error] = text::parse_double(text, number);
  if (error != std::errc() || stop != text.data() + text.size() || std::isnan(number)) return std::nullopt;
  return number;
}

/// By moving the point, since a double holds 53 bits and a long double need hold no more.
std::optional<std::uint64_t> read_whole(std::string_view text) {
  constexpr std::int64_t kMostDigits = 20;
  std::string digits(text::take_all_of(text, text::kDecimalDigits));
  const std::string_view fraction = text::take_one_of(text, ".") ? text::take_all_of(text, text::kDecimalDigits) : "";
  digits += fraction;
  std::int64_t exponent = text::take_exponent(text, "eE") - std::ssize(fraction);
  if (digits.empty() || !text.empty()) return std::nullopt;
  for (; digits.ends_with('0'); ++exponent) digits.pop_back();
  if (digits.empty()) return 0;
  if (exponent < 0 || exponent > kMostDigits) return std::nullopt;
  digits.append(exponent, '0');
  std::uint64_t number = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

}  // namespace manychain::detail
