#include "tests/direct/functions.hpp"

#include <functional>
#include <map>
#include <stdexcept>
#include <string>

#include "host/compiler/bugs/syntax.hpp"
#include "tests/direct/laws.hpp"
#include "tests/direct/tails.hpp"

namespace manychain::test {
namespace {

using A = const Wides&;  // the arguments

/// Arithmetic is exact or nearly so. Other functions have this many bits, which for a result near 1 are those of its
/// distance from 1. A link so reaches 1 only past 1 - 1e-2400.
constexpr long kFunctionBits = 256;

Wide rough(const std::function<Wide()>& formula) {
  const Precision precision(kFunctionBits);
  return formula();
}

Wide exponential(const Wide& x) {
  return abs(x) < 1 ? 1 + rough([&] { return expm1(x); }) : rough([&] { return exp(x); });
}

Wide logarithm(const Wide& x) {
  return rough([&] { return log(x); });
}

Wide times(const Wide& a, const Wide& b) { return a == 0 || b == 0 ? 0 : a * b; }

Wide power(const Wide& x, const Wide& y) {
  if (y.is_whole() && (x < 0 || abs(y) < 1000)) return Wide::of(mpfr_pow, x, y);
  return exponential(times(y, logarithm(x)));
}

Wide normal_cdf(const Wide& z) {
  if (z > 0) return 1 - normal_cdf(-z);
  return rough([&] { return Wide::of(mpfr_erfc, -z / sqrt(Wide(2))) / 2; });
}

/// By Newton's method on the logarithm of the smaller tail, which is concave.
Wide normal_quantile(const Wide& p) {
  if (p > 0.5) return -normal_quantile(1 - p);
  if (!(p > 0)) return logarithm(p);
  const Precision precision(kFunctionBits);
  Wide z = -sqrt(-2 * log(p));
  for (Wide step = 1; !step.vanishes_beside(1, kSpareBits); z = z - step) {
    const Wide tail = normal_cdf(z);
    step = log(tail / p) * tail * sqrt(2 * pi()) * exp(z * z / 2);
  }
  return z;
}

bool has_nan(A x) { return std::ranges::any_of(x, &Wide::is_nan); }

Wide truth(A x, bool holds) { return has_nan(x) ? kNan : holds ? 1 : 0; }

Wide verdict(bool holds, bool fails) { return holds ? 1 : fails ? 0 : kNan; }

Wide count_of(A x) { return static_cast<double>(x.size()); }

Wide dot(A x) {
  Wide total;
  for (std::size_t i = 0; i < x.size() / 2; ++i) total = total + times(x[i], x[x.size() / 2 + i]);
  return total;
}

Wide product_of(A x) {
  Wide total = 1;
  for (const Wide& factor : x) total = times(total, factor);
  return total;
}

Wide deviation(A x) {
  const Wide mean = sum_of(x) / count_of(x);
  Wide squares;
  for (const Wide& element : x) squares = squares + (element - mean) * (element - mean);
  return sqrt(squares / (count_of(x) - 1));
}

Wide least(A x) { return has_nan(x) ? kNan : *std::min_element(x.begin(), x.end()); }
Wide greatest(A x) { return has_nan(x) ? kNan : *std::max_element(x.begin(), x.end()); }

/// The last argument is the position.
Wide element(A x) {
  const Wide& position = x.back();
  const bool inside = position.is_whole() && position >= 1 && position < count_of(x);
  return inside ? x[static_cast<std::size_t>(position.rounded()) - 1] : kNan;
}

Wide ranked(Wides x) {
  if (has_nan(x)) return kNan;
  std::sort(x.begin(), x.end() - 1);
  return element(x);
}

Wide cuts_below(A x) {
  if (has_nan(x) || std::adjacent_find(x.begin() + 1, x.end(), std::greater_equal{}) != x.end()) return kNan;
  return static_cast<double>(std::count_if(x.begin() + 1, x.end(), [&](const Wide& cut) { return cut < x[0]; }));
}

Wide decimals(A x) {
  const Wide scale = power(10, x[1]);
  return Wide::of(mpfr_rint, x[0] * scale) / scale;
}

const std::map<std::string_view, Wide (*)(A)>& formulas() {
  static const std::map<std::string_view, Wide (*)(A)> table{
      {"+", sum_of},
      {"-", [](A x) { return x[0] - x[1]; }},
      {bugs::Expression::kNegate, [](A x) { return -x[0]; }},
      {"*", product_of},
      {"/", [](A x) { return x[0] / x[1]; }},
      {"pow", [](A x) { return power(x[0], x[1]); }},
      {"<", [](A x) { return truth(x, x[0] < x[1]); }},
      {"<=", [](A x) { return truth(x, x[0] <= x[1]); }},
      {">", [](A x) { return truth(x, x[0] > x[1]); }},
      {">=", [](A x) { return truth(x, x[0] >= x[1]); }},
      {"==", [](A x) { return truth(x, x[0] == x[1]); }},
      {"!=", [](A x) { return truth(x, x[0] != x[1]); }},
      {"&&", [](A x) { return verdict(abs(x[0]) > 0 && abs(x[1]) > 0, x[0] == 0 || x[1] == 0); }},
      {"||", [](A x) { return verdict(abs(x[0]) > 0 || abs(x[1]) > 0, x[0] == 0 && x[1] == 0); }},
      {"!", [](A x) { return truth(x, x[0] == 0); }},
      {"equals", [](A x) { return truth(x, abs(x[0] - x[1]) < 0x1p-48); }},
      {"step", [](A x) { return truth(x, x[0] >= 0); }},
      {"ifelse", [](A x) { return x[0].is_nan() ? x[0] : x[x[0] == 0 ? 2 : 1]; }},
      {"abs", [](A x) { return abs(x[0]); }},
      {"round", [](A x) { return floor(x[0] + 0.5); }},
      {"trunc", [](A x) { return Wide::of(mpfr_rint_trunc, x[0]); }},
      {"sqrt", [](A x) { return sqrt(x[0]); }},
      {"exp", [](A x) { return exponential(x[0]); }},
      {"log", [](A x) { return logarithm(x[0]); }},
      {"logit", [](A x) { return logarithm(x[0] / (1 - x[0])); }},
      {"ilogit", [](A x) { return 1 / (1 + exponential(-x[0])); }},
      {"probit", [](A x) { return normal_quantile(x[0]); }},
      {"phi", [](A x) { return normal_cdf(x[0]); }},
      {"cloglog", [](A x) { return logarithm(-logarithm(1 - x[0])); }},
      {"icloglog",
       [](A x) { return x[0] < 0 ? rough([&] { return -expm1(-exp(x[0])); }) : 1 - exponential(-exponential(x[0])); }},
      {"loggam", [](A x) { return x[0] < 0 ? kNan : rough([&] { return lgamma(x[0]); }); }},
      {"logfact", [](A x) { return x[0] < -1 ? kNan : rough([&] { return lgamma(x[0] + 1); }); }},
      {"tanh", [](A x) { return 2 / (1 + exponential(-2 * x[0])) - 1; }},
      {"sum", sum_of},
      {"prod", product_of},
      {"min", least},
      {"max", greatest},
      {"mean", [](A x) { return sum_of(x) / count_of(x); }},
      {"sd", deviation},
      {"inprod", dot},
      {"sort", [](A x) { return ranked(x); }},
      {"dinterval", cuts_below},
      {"dround", decimals},
      // Only the graph can name these.
      {"[]", element},
      {"(log total)", [](A x) { return least(x) >= 0 ? logarithm(sum_of(x)) : kNan; }},
      {"(min)", least},
      {"(max)", greatest},
      {"(remainder)", [](A x) { return x[0]; }},  // these two only undo round-off
      {"(weight)", [](A x) { return x[0]; }},
      {"(positive)", [](A x) { return x[0] > 0 ? x[0] : kNan; }},
      {"(symmetrised)", [](A x) { return abs(x[0] - x[1]) <= 1e-6 * sqrt(x[2]) ? (x[0] + x[1]) / 2 : kNan; }},
  };
  return table;
}

}  // namespace

Wide wide_call(std::string_view function, const Wides& arguments) {
  const Precision precision(Precision::kExact);
  if (const auto found = formulas().find(function); found != formulas().end()) return found->second(arguments);
  for (const std::string_view prefix : {"logdensity.", "d", "p"}) {
    if (!function.starts_with(prefix)) continue;
    WideLaw law{find_wide_law(std::string("d").append(function.substr(prefix.size()))),
                {arguments.begin() + 1, arguments.end()}};
    if (law.name.empty()) continue;
    const Wide& x = arguments[0];
    if (x.is_nan() || !law.is_valid()) return kNan;
    if (prefix != "p") return prefix == "d" ? exponential(law.density(x).log) : law.density(x).log;
    law.to = x;
    return exponential(law.log_mass());
  }
  throw std::logic_error("the oracle lacks " + std::string(function));
}

}  // namespace manychain::test
