#include "host/text/numbers.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <string>

#include "manychain/detail/numbers.hpp"

namespace manychain::test::doubles {

using Limits = std::numeric_limits<double>;

constexpr double kUntouched = 77;

void expect_read(const std::string& written, std::string_view rest, double expected, std::errc error = {},
                 bool is_hex = false) {
  for (const auto parse : {text::parse_double, text::parse_double_by_strtod}) {
    double number = kUntouched;
    const std::from_chars_result result = parse(written, number, is_hex);
    EXPECT_EQ(result.ec, error) << written;
    EXPECT_EQ(result.ptr, rest) << written;
    EXPECT_EQ(std::bit_cast<std::uint64_t>(number), std::bit_cast<std::uint64_t>(expected)) << written;
  }
}

TEST(ParseDouble, StopsWhereTheNumberEnds) {
  expect_read("1.5e3x", "x", 1500);
  expect_read("-.25,", ",", -0.25);
  expect_read("3.L", "L", 3);
  expect_read("2E-2", "", 0.02);
  expect_read("2e+", "e+", 2);
  expect_read("1.2.3", ".3", 1.2);
  expect_read("0x10", "x10", 0);
  expect_read("-0", "", -0.0);
  expect_read("-Infinity", "", -Limits::infinity());
  expect_read("infin", "in", Limits::infinity());
  expect_read("1.8p3L", "L", 12, {}, true);
  expect_read("fE", "", 254, {}, true);
  for (const char* written : {"", "-", ".", "+1", " 1", "e5", "-.e1"})
    expect_read(written, written, kUntouched, std::errc::invalid_argument);
}

TEST(ParseDouble, KnowsTheEndsOfTheRange) {
  expect_read("1.7976931348623157e308", "", Limits::max());
  expect_read("4.9406564584124654e-324", "", Limits::denorm_min());
  expect_read("0e99999999999999999999", "", 0);
  expect_read("0." + std::string(400, '0') + "1e401", "", 1);
  for (const char* written : {"1.8e308", "-1e-400", "1e99999999999999999999"})
    expect_read(written, "", kUntouched, std::errc::result_out_of_range);
}

TEST(ParseDouble, GivesBackTheBitsThatWerePrinted) {
  std::mt19937_64 bits(1);
  for (int i = 0; i < 1000; ++i) {
    if (const auto x = std::bit_cast<double>(bits()); std::isfinite(x)) expect_read(fmt::to_string(x), "", x);
  }
}

TEST(ReadWhole, KeepsAllItsBitsHoweverItIsWritten) {
  constexpr std::uint64_t kLargest = std::numeric_limits<std::uint64_t>::max();
  for (const char* written : {"18446744073709551615", "1.8446744073709551615e19", "184467440737095516150e-1"})
    EXPECT_EQ(detail::read_whole(written), kLargest) << written;
  for (const char* written : {"1000", "01000", "1e3", "1E+03", "1000.0", ".1e4"})
    EXPECT_EQ(detail::read_whole(written), 1000) << written;
  EXPECT_EQ(detail::read_whole("0.0e-99"), 0);
  for (const char* written : {"", ".", "-1", "1.5", "1e-1", "1e", "1 ", "0x10", "inf", "18446744073709551616", "1e99"})
    EXPECT_EQ(detail::read_whole(written), std::nullopt) << written;
}

}  // namespace manychain::test::doubles
