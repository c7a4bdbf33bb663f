// The primitives for symbolic values that only distributions need. In kernels/math each has a loop or a branch.
#pragma once

#include "host/compiler/ir/algebra.hpp"
#include "kernels/math/tails.hpp"

namespace manychain::ir {

using Tails = kernels::Tails<Value>;

Value log_gamma_ratio(const Value& a, const Value& n, const Value& log_gamma_a);
Value log1p_scaled_square(const Value& scale, const Value& log_scale, const Value& x);
Value log_choose(const Value& size, const Value& x, const Value& log_factorial_size, const Value& log_factorial_x);
Value huge_poisson_term(const Value& count, const Value& k, const Value& excess, const Value& log_mean);
Tails gamma_tails(const Value& a, const Value& x, const Value& log_x);
Tails beta_tails(const Value& a, const Value& b, const Value& log_odds);

Value noncentral_chi_square_log_density(const Value& x, const Value& freedom, const Value& shift);
Tails noncentral_chi_square_tails(const Value& x, const Value& freedom, const Value& shift);
Value noncentral_t_log_density(const Value& t, const Value& freedom, const Value& shift);
Value noncentral_t_log_window(const Value& from, const Value& to, const Value& freedom, const Value& shift);
Tails noncentral_t_tails(const Value& t, const Value& freedom, const Value& shift);

Value beta_binomial_log_window(const Value& from, const Value& to, const Value& size, const Value& log_a,
                               const Value& log_b);
Tails beta_binomial_tails(const Value& x, const Value& size, const Value& log_a, const Value& log_b);
Value urn_log_total(const Value& marked, const Value& others, const Value& taken, const Value& odds);
Tails urn_tails(const Value& x, const Value& marked, const Value& others, const Value& taken, const Value& odds);

}  // namespace manychain::ir
