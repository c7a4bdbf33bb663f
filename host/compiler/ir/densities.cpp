#include "host/compiler/ir/densities.hpp"

#include <utility>

namespace manychain::ir {
namespace {

/// Both come from one call.
Tails tails_of(Primitive primitive, std::vector<Value> arguments) {
  const Value both = call(primitive, std::move(arguments));
  return {part(both, 0), part(both, 1)};
}

}  // namespace

Value log_gamma_ratio(const Value& a, const Value& n, const Value& log_gamma_a) {
  return call(Primitive::log_gamma_ratio, {a, n, log_gamma_a});
}

Value log1p_scaled_square(const Value& scale, const Value& log_scale, const Value& x) {
  return call(Primitive::log1p_scaled_square, {scale, log_scale, x});
}

Value log_choose(const Value& size, const Value& x, const Value& log_factorial_size, const Value& log_factorial_x) {
  return call(Primitive::log_choose, {size, x, log_factorial_size, log_factorial_x});
}

Value huge_poisson_term(const Value& count, const Value& k, const Value& excess, const Value& log_mean) {
  return call(Primitive::huge_poisson_term, {count, k, excess, log_mean});
}

Tails gamma_tails(const Value& a, const Value& x, const Value& log_x) {
  return tails_of(Primitive::gamma_tails, {a, x, log_x});
}

Tails beta_tails(const Value& a, const Value& b, const Value& log_odds) {
  return tails_of(Primitive::beta_tails, {a, b, log_odds});
}

Value noncentral_chi_square_log_density(const Value& x, const Value& freedom, const Value& shift) {
  return call(Primitive::noncentral_chi_square_log_density, {x, freedom, shift});
}

Tails noncentral_chi_square_tails(const Value& x, const Value& freedom, const Value& shift) {
  return tails_of(Primitive::noncentral_chi_square_tails, {x, freedom, shift});
}

Value noncentral_t_log_density(const Value& t, const Value& freedom, const Value& shift) {
  return call(Primitive::noncentral_t_log_density, {t, freedom, shift});
}

Value noncentral_t_log_window(const Value& from, const Value& to, const Value& freedom, const Value& shift) {
  return call(Primitive::noncentral_t_log_window, {from, to, freedom, shift});
}

Tails noncentral_t_tails(const Value& t, const Value& freedom, const Value& shift) {
  return tails_of(Primitive::noncentral_t_tails, {t, freedom, shift});
}

Value beta_binomial_log_window(const Value& from, const Value& to, const Value& size, const Value& log_a,
                               const Value& log_b) {
  return call(Primitive::beta_binomial_log_window, {from, to, size, log_a, log_b});
}

Tails beta_binomial_tails(const Value& x, const Value& size, const Value& log_a, const Value& log_b) {
  return tails_of(Primitive::beta_binomial_tails, {x, size, log_a, log_b});
}

Value urn_log_total(const Value& marked, const Value& others, const Value& taken, const Value& odds) {
  return call(Primitive::urn_log_total, {marked, others, taken, odds});
}

Tails urn_tails(const Value& x, const Value& marked, const Value& others, const Value& taken, const Value& odds) {
  return tails_of(Primitive::urn_tails, {x, marked, others, taken, odds});
}

}  // namespace manychain::ir
