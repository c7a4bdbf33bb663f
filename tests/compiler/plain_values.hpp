// What the host computes for a model when all its unknowns have one value.
#pragma once

#include <gmock/gmock.h>

#include "tests/reading/refusal.hpp"
#include "tests/support/text_model.hpp"

namespace manychain::test {

/// The monitors' values, from `value_of(vertex)` for each unknown.
template <class ValueOf>
std::vector<double> monitored_values(const api::Problem& problem, const ValueOf& value_of) {
  const start::State state = evaluate(problem.graph, value_of);
  std::vector<double> values;
  values.reserve(problem.monitors.size());
  for (const graph::Monitor& monitor : problem.monitors)
    values.push_back(monitor.kind == graph::Monitor::Kind::kConstant ? monitor.constant : state.read(monitor.vertex));
  return values;
}

/// Those of the variable `x`.
inline std::vector<double> values_of(TextModel model, double unknowns = 1) {
  model.monitors = {"x"};
  return monitored_values(model.read(), [&](graph::Vertex) { return unknowns; });
}

inline double log_joint_of(const TextModel& model, double unknowns = 1) {
  const api::Problem problem = model.read();
  start::State state = evaluate(problem.graph, [&](graph::Vertex) { return unknowns; });
  double sum = 0;
  for (graph::Vertex vertex = 0; vertex < problem.graph.size(); ++vertex) {
    if (!problem.graph.is_stochastic(vertex)) continue;
    const auto [law, x] = state.factor(vertex);
    sum += law.log_density(x);
  }
  return sum;
}

inline std::string error_of(const TextModel& model) {
  return refusal([&] { return model.read(); });
}

/// Of any stage up to the search for starts.
inline std::string refusal_of(const TextModel& model) {
  return refusal([&] {
    const api::Problem problem = model.read();
    const api::Compiled compiled = api::compile(problem, {});
    return api::make_job(problem, compiled).starts(2, 1);
  });
}

inline auto are_near(const std::vector<double>& expected, double tolerance = 1e-8) {
  return testing::Pointwise(testing::NanSensitiveDoubleNear(tolerance), expected);
}

}  // namespace manychain::test
