#include "host/compiler/catalog/multistate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/compiler/catalog/matrix_functions.hpp"
#include "kernels/math/matrix_exponential.hpp"

namespace manychain::catalog {
namespace {

/// The kernel sees to what is unknown.
void check_intensities(Composer& c, const SquareMatrix& intensities) {
  for (int i = 0; i < intensities.rows; ++i) {
    double sum = 0;
    double size = 0;
    bool is_known = true;
    for (int j = 0; j < intensities.rows; ++j) {
      const Scalar& x = intensities(i, j);
      is_known = is_known && x.is_known();
      if (!x.is_known()) continue;
      if (!std::isfinite(x.number) || (i != j && x.number < 0))
        c.fail(2, fmt::format("has {} in row {} and column {}, which is no intensity", x.number, i + 1, j + 1));
      sum += x.number;
      size += std::abs(x.number);
    }
    const bool lacks_diagonal = !is_known && Arithmetic::is_zero(intensities(i, i));
    if (lacks_diagonal || (is_known && std::abs(sum) > kernels::kIntensitySlack * std::max(size, 1.0)))
      c.fail(2, fmt::format("must have minus the sum of the rest of row {} on its diagonal", i + 1));
  }
}

/// Whether intensities that are not fixed at 0 lead from one state to another, both from 0.
bool leads_to(const SquareMatrix& intensities, int from, int to) {
  std::vector<bool> is_reached(intensities.rows);
  is_reached[from] = true;
  for (std::vector<int> waiting{from}; !waiting.empty();) {
    const int state = waiting.back();
    waiting.pop_back();
    for (int next = 0; next < intensities.rows; ++next) {
      if (is_reached[next] || Arithmetic::is_zero(intensities(state, next))) continue;
      is_reached[next] = true;
      waiting.push_back(next);
    }
  }
  return is_reached[to];
}

}  // namespace

Scalars multistate(Composer& c) {
  if (c.size() != 1) c.refuse(Call::kWhole, fmt::format("`dmstate` gives one state, not {}", c.size()));
  const Scalar from = without_round_off(c.scalar(0));
  const Scalar time = c.scalar(1);
  const SquareMatrix intensities = square_argument(c, 2);
  const int states = intensities.rows;
  const auto is_state = [&](double x) { return x >= 1 && x <= states && kernels::is_whole(x); };
  if (from.is_known() && !is_state(from.number))
    c.fail(0, fmt::format("must be a state from 1 to {}, but is {}", states, from.number));
  if (time.is_known() && !(time.number >= 0 && time.number < kernels::kInfinity))
    c.fail(1, fmt::format("must be finite and from 0 up, but is {}", time.number));
  check_intensities(c, intensities);

  std::optional<Scalar> to = c.given()[0];
  if (to) to = without_round_off(*to);
  if (to && to->is_known() && !is_state(to->number)) {
    c.rule_out(fmt::format("its states are 1 to {}", states));
  } else if (to && to->is_known() && from.is_known() && to->number != from.number) {
    if (Arithmetic::is_zero(time) ||
        !leads_to(intensities, static_cast<int>(from.number) - 1, static_cast<int>(to->number) - 1))
      c.rule_out(fmt::format("it cannot be reached from state {} in that time", from.number));
  }

  const SquareMatrix chances = exponential_of(c, 2, intensities, time, true);
  Scalars row;
  for (std::size_t first = 0; first < chances.elements.size(); first += states)
    row.push_back(c.select(std::span(chances.elements).subspan(first, states), from));
  return {c.node("dcat", {c.list(row)}, to, 0)};
}

}  // namespace manychain::catalog
