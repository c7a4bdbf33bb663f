#include "tests/direct/tails.hpp"

#include <functional>

namespace manychain::test {
namespace {

constexpr int kMostTerms = 4000;

/// 1 + r(0) + r(0) r(1) + ...
Wide series(const std::function<Wide(double)>& ratio) {
  Wide term = 1;
  Wide total = 1;
  for (int n = 0; n < kMostTerms; ++n) {
    term = term * ratio(n);
    if (term.vanishes_beside(total)) return total;
    total = total + term;
  }
  throw OutOfReach{};
}

/// first + a1 / (b1 + a2 / (b2 + ...)) by Lentz's method, where `part(n)` gives an and bn.
Wide fraction(const Wide& first, const std::function<std::pair<Wide, Wide>(int)>& part) {
  Wide result = first;
  Wide upper = first;
  Wide lower = 0;
  bool had_settled = false;  // every other step of the beta's fraction can be tiny long before the end
  for (int n = 1; n < kMostTerms; ++n) {
    const auto [a, b] = part(n);
    upper = b + a / upper;
    lower = 1 / (b + a * lower);
    const Wide change = upper * lower;
    result = result * change;
    const bool settled = (change - 1).vanishes_beside(1, /*spare=*/16);
    if (settled && had_settled) return result;
    had_settled = settled;
  }
  throw OutOfReach{};
}

WideTails from_below(const Wide& below) { return {below, checked_complement(below)}; }

/// From a P(X <= x) whose error is absolute.
WideTails from_probability(const Wide& p) {
  const auto checked_log = [](const Wide& x) { return x.vanishes_beside(1, kSpareBits) ? kNan : log(x); };
  return {checked_log(p), checked_log(1 - p)};
}

/// Up to here a series is quicker than a fraction, and its complement loses under a tenth of the bits.
Wide series_limit(const Wide& shape) { return std::max<Wide>(shape + 1, static_cast<double>(Precision::bits()) / 16); }

/// log(x^a y^b / (a B(a, b)))
Wide log_beta_front(const Wide& a, const Wide& b, const Wide& x, const Wide& y) {
  return a * log(x) + b * log(y) + log_rise(b, a) - lgamma(a + 1);
}

/// The sum over j of weight(j) tail(j). Each weight is the last times mean / (j + offset). Each tail is the last less a
/// drop, and each drop the last times `drop_ratio(j)`.
Wide mixture(const Wide& mean, double offset, Wide tail, Wide drop, const std::function<Wide(double)>& drop_ratio) {
  if (mean > 100) throw OutOfReach{};
  Wide weight = 1;
  Wide total = 0;
  for (int j = 0; !weight.vanishes_beside(1); ++j) {
    total = total + weight * tail;
    tail = tail - drop;
    drop = drop * drop_ratio(j);
    weight = weight * mean / (j + offset);
  }
  return exp(-mean) * total;
}

/// A tail that was lost is 0 to the precision, but for the spare bits, which the caller has added.
Wide probability_below(const WideTails& tails) { return tails.below.is_nan() ? 0 : exp(tails.below); }

}  // namespace

Wide log_complement(const Wide& x) { return x < -1 ? log1p(-exp(x)) : log(-expm1(x)); }

Wide checked_complement(const Wide& x) { return x.vanishes_beside(1, kSpareBits) ? kNan : log_complement(x); }

Wide log_rise(const Wide& a, const Wide& n) {
  if (n == 0) return 0;
  const Precision precision(Precision::bits() + a.whole_bits());
  return lgamma(a + n) - lgamma(a);
}

// DLMF 8.7.1, and the even part of 8.9.2.
WideTails wide_gamma_tails(const Wide& shape, const Wide& x) {
  if (!(x > 0 && x.is_finite())) throw OutOfReach{};
  const Wide front = shape * log(x) - x - lgamma(shape + 1);
  if (x < series_limit(shape)) return from_below(front + log(series([&](double n) { return x / (shape + (n + 1)); })));
  const Wide divisor =
      fraction(x + 1 - shape, [&](int n) { return std::pair(n * (shape - n), x + (2 * n + 1) - shape); });
  return from_below(front + log(shape / divisor)).mirrored();
}

// DLMF 8.17.8 and 8.17.22.
WideTails wide_beta_tails(const Wide& a, const Wide& b, const Wide& left, const Wide& right) {
  if (left > right) return wide_beta_tails(b, a, right, left).mirrored();
  const bool by_series = (a + b) * left < series_limit(a) * (left + right);
  const long bits = Precision::bits();
  const Precision precision(bits + (a + b).whole_bits());
  const Wide x = left / (left + right);
  const Wide y = right / (left + right);
  const Wide front = by_series ? log_beta_front(a, b, x, y) : log_beta_front(b, a, y, x);
  if (by_series) {
    const Precision plain(bits);
    return from_below(front + log(series([&](double n) { return x * (a + b + n) / (a + (n + 1)); })));
  }
  const Wide divisor = fraction(1, [&](int n) {
    const int m = n / 2;
    const Wide top = n % 2 == 0 ? m * (a - m) : -(b + m) * (a + b + m);
    return std::pair(top * y / ((b + (n - 1)) * (b + n)), Wide(1));
  });
  const Precision plain(bits);
  return from_below(front - log(divisor)).mirrored();
}

WideTails symmetric_tails(const Wide& x, const Wide& outside) {
  const Wide tail = outside - log(Wide(2));
  const WideTails left{tail, log_complement(tail)};
  return x < 0 ? left : left.mirrored();
}

WideTails wide_normal_tails(const Wide& z) {
  return symmetric_tails(z, z == 0 ? 0 : wide_gamma_tails(0.5, z * z / 2).above);
}

Wide noncentral_chi_square_factor(const Wide& x, const Wide& freedom, const Wide& shift) {
  if (shift * x > 1e5 * (freedom + 1)) throw OutOfReach{};
  return log(series([&](double j) { return shift * x / (4 * (j + 1) * (freedom / 2 + j)); })) - shift / 2;
}

WideTails wide_noncentral_chi_square_tails(const Wide& x, const Wide& freedom, const Wide& shift) {
  Wide p;
  {
    const Precision precision(Precision::bits() + kSpareBits);
    const Wide a = freedom / 2;
    p = mixture(shift / 2, 1, probability_below(wide_gamma_tails(a, x / 2)),
                exp(a * log(x / 2) - x / 2 - lgamma(a + 1)), [&](double j) { return x / 2 / (a + (j + 1)); });
  }
  return from_probability(p);
}

// The power series in the shift, whose even and odd parts cancel where t and the shift differ in sign.
Wide noncentral_t_factor(const Wide& t, const Wide& freedom, const Wide& shift) {
  const Wide reach = abs(t * shift) * sqrt((freedom + 1) / (freedom + t * t));
  if (reach > 20) throw OutOfReach{};
  const Precision precision(Precision::bits() + static_cast<long>((reach * (reach + 4)).rounded()));
  const Wide c = t * shift * sqrt(2 / (freedom + t * t));
  const auto part = [&](double first) {
    return series([&](double n) {
      const double j = first + 2 * n;
      return c * c * (freedom + (j + 1)) / (2 * (j + 1) * (j + 2));
    });
  };
  return log(part(0) + c * exp(log_rise((freedom + 1) / 2, 0.5)) * part(1)) - shift * shift / 2;
}

// A mixture of incomplete beta functions.
WideTails wide_noncentral_t_tails(const Wide& t, const Wide& freedom, const Wide& shift) {
  if (t < 0) return wide_noncentral_t_tails(-t, freedom, -shift).mirrored();
  Wide p;
  {
    const Precision precision(Precision::bits() + kSpareBits);
    const Wide b = freedom / 2;
    const Wide x = t * t / (freedom + t * t);
    const auto part = [&](double a) {
      const Wide drop = exp(a * log(x) - b * log1p(t * t / freedom) + log_rise(b, a) - lgamma(Wide(a + 1)));
      return mixture(shift * shift / 2, a + 0.5, probability_below(wide_beta_tails(a, b, t * t, freedom)), drop,
                     [&](double j) { return x * (b + (a + j)) / (a + j + 1); });
    };
    p = probability_below(wide_normal_tails(-shift)) + part(0.5) / 2 + shift / sqrt(2 * pi()) * part(1);
  }
  return from_probability(p);
}

}  // namespace manychain::test
