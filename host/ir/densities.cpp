#include "host/ir/densities.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "kernels/math/extremes.hpp"
#include "kernels/math/hypergeometric.hpp"
#include "kernels/math/noncentral.hpp"

namespace manychain::ir {
namespace {

template <auto Function, std::size_t Count>
auto on_numbers(std::span<const double> numbers) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) { return Function(numbers[I]...); }
  (std::make_index_sequence<Count>());
}

Value with_positive(const Value& value, unsigned arguments) {
  Node node = *value.get();
  node.positive_arguments = arguments;
  return Value(std::move(node));
}

template <auto Function, class... Values>
Value primitive(std::string_view name, const Values&... arguments) {
  const std::vector<std::string_view> holes(sizeof...(Values), "{}");
  return make(Op::kOther, Type::kReal, fmt::format("{}({})", name, fmt::join(holes, ", ")), {arguments...},
              on_numbers<Function, sizeof...(Values)>);
}

/// Both tails come from one call.
template <auto Function, class... Values>
Tails tails_primitive(const std::string& name, unsigned positive, const Values&... arguments) {
  if ((arguments.is(Op::kLiteral) && ...)) {
    const kernels::Tails<double> known = Function(arguments->number...);
    return {known.below, known.above};
  }
  const Value both = with_positive(call(Type::kOpaque, name, {arguments...}), positive);
  return {opaque(Type::kReal, "{}.below", {both}), opaque(Type::kReal, "{}.above", {both})};
}

}  // namespace

#define PRIMITIVE(name, ...) primitive<kernels::name<double>>(#name, __VA_ARGS__)
#define TAILS(name, ...) tails_primitive<kernels::name<double>>(#name, __VA_ARGS__)

Value log_gamma_ratio(const Value& a, const Value& n, const Value& log_gamma_a) {
  return with_partial(PRIMITIVE(log_gamma_ratio, a, n, log_gamma_a), [](const Value& y, std::size_t i) {
    return i == 0 ? PRIMITIVE(digamma_difference, y[0], y[1]) : i == 1 ? digamma(y[0] + y[1]) : 0;
  });
}

Value log1p_scaled_square(const Value& scale, const Value& log_scale, const Value& x) {
  return with_partial(PRIMITIVE(log1p_scaled_square, scale, log_scale, x), [](const Value& y, std::size_t i) {
    if (i == 0) return Value(0);
    const Value root = y[0] * y[2];
    const Value part = root * y[2];
    const Value is_large = y > 40;
    return i == 1 ? select(is_large, 1, part / (1 + part)) : 2 * select(is_large, 1 / y[2], root / (1 + part));
  });
}

Value log_choose(const Value& size, const Value& x, const Value& log_factorial_size, const Value& log_factorial_x) {
  return with_partial(PRIMITIVE(log_choose, size, x, log_factorial_size, log_factorial_x), no_derivative);
}

Value huge_poisson_term(const Value& count, const Value& k, const Value& excess, const Value& log_mean) {
  return with_partial(PRIMITIVE(huge_poisson_term, count, k, excess, log_mean), [](const Value& y, std::size_t i) {
    return std::array<Value, 4>{0, y[3] - 1 - digamma(y[1] + 1), -1, y[1]}.at(i);
  });
}

Tails gamma_tails(const Value& a, const Value& x, const Value& log_x) { return TAILS(gamma_tails, 0b011, a, x, log_x); }
Tails beta_tails(const Value& a, const Value& b, const Value& log_odds) {
  return TAILS(beta_tails, 0b011, a, b, log_odds);
}

Value noncentral_chi_square_log_density(const Value& x, const Value& freedom, const Value& shift) {
  return with_positive(PRIMITIVE(noncentral_chi_square_log_density, x, freedom, shift), 0b111);
}

Tails noncentral_chi_square_tails(const Value& x, const Value& freedom, const Value& shift) {
  return TAILS(noncentral_chi_square_tails, 0b111, x, freedom, shift);
}

Value noncentral_t_log_density(const Value& t, const Value& freedom, const Value& shift) {
  return with_positive(PRIMITIVE(noncentral_t_log_density, t, freedom, shift), 0b010);
}

Value noncentral_t_log_window(const Value& from, const Value& to, const Value& freedom, const Value& shift) {
  return with_positive(PRIMITIVE(noncentral_t_log_window, from, to, freedom, shift), 0b0100);
}

Tails noncentral_t_tails(const Value& t, const Value& freedom, const Value& shift) {
  return TAILS(noncentral_t_tails, 0b010, t, freedom, shift);
}

Value urn_log_total(const Value& marked, const Value& others, const Value& taken, const Value& odds) {
  return with_positive(PRIMITIVE(urn_log_total, marked, others, taken, odds), 0b1000);
}

Tails urn_tails(const Value& x, const Value& marked, const Value& others, const Value& taken, const Value& odds) {
  return TAILS(urn_tails, 0b10000, x, marked, others, taken, odds);
}

#undef PRIMITIVE
#undef TAILS

}  // namespace manychain::ir
