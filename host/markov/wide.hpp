#pragma once

#include <cmath>

namespace manychain::markov {

/// A number from 0 up, with the digits of a double and an exponent that no product of probabilities can exhaust.
class Wide {
 public:
  Wide() = default;
  explicit Wide(double x) : Wide(x, 0) {}

  [[nodiscard]] bool is_zero() const { return digits_ == 0; }
  [[nodiscard]] double rounded() const { return is_zero() ? 0 : std::ldexp(digits_, -kBits * steps_); }

  friend Wide operator*(Wide a, Wide b) { return {a.digits_ * b.digits_, a.steps_ + b.steps_}; }
  friend Wide operator/(Wide a, Wide b) { return {a.digits_ / b.digits_, a.steps_ - b.steps_}; }

  /// One that is two steps smaller lies far below the other's last digit.
  friend Wide operator+(Wide a, Wide b) {
    if (a.steps_ == b.steps_) return {a.digits_ + b.digits_, a.steps_};
    const Wide& larger = a.steps_ < b.steps_ ? a : b;
    const Wide& smaller = a.steps_ < b.steps_ ? b : a;
    return smaller.steps_ > larger.steps_ + 1 ? larger : Wide(larger.digits_ + smaller.digits_ * kStep, larger.steps_);
  }

 private:
  static constexpr int kBits = 500;
  static constexpr double kStep = 0x1p-500;
  static constexpr int kStepsOfZero = 1 << 28;

  Wide(double digits, int steps) : digits_(digits), steps_(digits == 0 ? kStepsOfZero : steps) {
    for (; digits_ < kStep && digits_ > 0; ++steps_) digits_ /= kStep;
    for (; digits_ > 1; --steps_) digits_ *= kStep;
  }

  // The value is digits_ * kStep^steps_, with digits_ from kStep to 1.
  double digits_ = 0;
  int steps_ = kStepsOfZero;
};

}  // namespace manychain::markov
