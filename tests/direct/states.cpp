#include "tests/direct/states.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace manychain::test {
namespace {

// Logarithms: small, just lost beside 1, with a square that underflows, past the last double, and so far
// past it that a term with the exact logarithm outweighs one with the clamped value.
constexpr std::array kDepths{7.0, 20.0, 40.0, 450.0, 800.0, 3000.0};
constexpr std::array kHeights{7.0, 20.0, 40.0, 450.0};
// Where icloglog, phi and ilogit saturate, and where 1 is lost.
constexpr std::array kSizes{6.0, 40.0, 800.0, 1e6, 1e17, 1e100};

bool ends_at_one(const WideLaw& law) { return law.name == "dbeta" && law.upper() == 1; }

/// With the digits of a double. Those of a probability near 1 belong to its complement.
Wide representable(const WideLaw& law, const Wide& x) {
  const auto shortened = [](const Wide& y) {
    const Precision precision(std::numeric_limits<double>::digits);
    return y + 0;
  };
  return ends_at_one(law) && 1 - x < 0x1p-10 ? 1 - shortened(1 - x) : shortened(x);
}

Wide power_of_e(double x) {
  const Precision precision(std::numeric_limits<double>::digits);
  return exp(Wide(x));
}

}  // namespace

StateMaker::StateMaker(const Component& component, const std::string& seed) : component_(component) {
  std::seed_seq sequence(seed.begin(), seed.end());
  random_.seed(sequence);
}

double StateMaker::uniform(double from, double to) {
  return from + (to - from) * std::ldexp(static_cast<double>(random_() >> 11), -53);
}

Wide StateMaker::ordinary(const WideLaw& law) {
  const Wide lower = law.lower();
  const Wide upper = law.upper();
  if (!law.is_valid() || !(lower < upper)) return lower.is_finite() ? lower : 1;
  if (law.is_discrete()) return lower + pick(static_cast<std::size_t>(std::min((upper - lower).rounded(), 11.0)) + 1);
  if (lower < -2 && upper > 2) return uniform(-2, 2);
  if (upper - lower < 4) return representable(law, lower + (upper - lower) * uniform(0.1, 0.9));
  const bool from_lower = abs(lower) < abs(upper);
  const Wide distance = std::max<Wide>(1, 0x1p-20 * abs(from_lower ? lower : upper)) * std::exp(uniform(-1, 1));
  return representable(law, from_lower ? lower + distance : upper - distance);
}

/// Only near 0, and for a probability near 1, can a chain come closer to a bound than a double tells.
Wides StateMaker::extremes(const WideLaw& law) {
  const Wide lower = law.lower();
  const Wide upper = law.upper();
  Wides values;
  if (!law.is_valid()) return values;
  if (law.is_discrete()) {
    for (const Wide& x : {lower, upper, lower + 100, lower + 1e6}) {
      if (x <= upper && x.is_finite()) values.push_back(x);
    }
    return values;
  }
  const auto add = [&](const Wide& x) {
    const Wide rounded = representable(law, x);
    if (rounded > lower && rounded < upper) values.push_back(rounded);
  };
  for (const double inward : {1, -1}) {
    const Wide& bound = inward > 0 ? lower : upper;
    if (bound == 0 || (inward < 0 && ends_at_one(law))) {
      for (const double depth : kDepths) add(bound + inward * power_of_e(uniform(-0.5, 0.5) - depth));
    } else if (bound.is_finite()) {
      add(bound + inward * uniform(1, 2) * 0x1p-30 * abs(bound));
    }
  }
  if (lower == 0) {
    for (const double height : kHeights) add(power_of_e(uniform(-0.5, 0.5) + height));
    return values;
  }
  for (const double size : kSizes) {
    for (const double sign : {1, -1}) add(sign * size * uniform(0.95, 1.05));
  }
  return values;
}

int StateMaker::count_extremes(const WideLaw& law) { return static_cast<int>(extremes(law).size()); }

WideState StateMaker::make(const Choices& choices) {
  WideState state(component_);
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const WideLaw& law = state.law(component_.unknowns[i]);
    const Wides far = choices[i] == kOrdinary ? Wides{} : extremes(law);
    state.set(component_.unknowns[i], far.empty() ? ordinary(law) : far[choices[i] % far.size()]);
  }
  return state;
}

WideState StateMaker::with_ordinary(WideState state, std::span<const Vertex> unknowns) {
  for (const Vertex unknown : unknowns) state.set(unknown, ordinary(state.law(unknown)));
  return state;
}

Wide local_scale(const WideState& state, Vertex unknown) {
  const WideLaw& law = state.law(unknown);
  const Wide& x = state.value(unknown);
  return law.is_discrete() ? 1 : std::min({x - law.lower(), law.upper() - x, 1 + abs(x)});
}

WideState nudged(WideState state, Vertex unknown) {
  state.set(unknown, representable(state.law(unknown), state.value(unknown) + kNudge * local_scale(state, unknown)));
  return state;
}

std::string describe(const Wide& x) {
  if (x > 0 && x < 1e-300) return fmt::format("exp({:.2f})", x.rounded_log());
  if (x < 1 && 1 - x < 1e-6) return fmt::format("1 - exp({:.2f})", (1 - x).rounded_log());
  return fmt::format("{:.12g}", x.rounded());
}

}  // namespace manychain::test
