// Models given as strings.
#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "host/api/compiled.hpp"
#include "host/compiler/plan/explain.hpp"
#include "host/compiler/start/state.hpp"
#include "host/engine/run/runner.hpp"

namespace manychain::test {

struct TextModel {
  std::string text;  // relations, or a whole file if it has a `model {` block
  std::string data = {};
  std::vector<std::string> monitors = {};
  std::vector<std::string> inits = {};
  Dialect dialect = Dialect::kUnstated;

  [[nodiscard]] std::string file() const {
    return text.find("model {") == std::string::npos && text.find("nimbleCode") == std::string::npos
               ? "model { " + text + " }"
               : text;
  }

  [[nodiscard]] api::Problem read() const {
    api::Sources sources{text::make_source("model.bug", file()), {}, {}, monitors};
    sources.dialect = dialect;
    if (!data.empty()) sources.data.push_back(text::make_source("data.R", data));
    for (const std::string& values : inits) sources.inits.push_back(text::make_source("inits.R", values));
    return api::read_problem(sources);
  }

  [[nodiscard]] std::string explain(const RunOptions& options = {}) const {
    const api::Problem problem = read();
    return plan::explain(problem.graph, plan::plan_sweep(problem.graph, problem.monitors, options));
  }

  [[nodiscard]] Summary run(const RunOptions& options, const std::shared_ptr<backend::Device>& device) const {
    const api::Problem problem = read();
    const api::Compiled compiled = api::compile(problem, options);
    return run::drive(api::make_job(problem, compiled), options, device);
  }
};

using NamedValues = std::map<std::string, double>;

/// The whole graph as the host evaluates it, from `value_of(vertex)` for each unknown.
template <class ValueOf>
start::State evaluate(const graph::Graph& graph, const ValueOf& value_of) {
  start::State state(graph);
  for (graph::Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (graph.is_unknown(vertex)) {
      state.set(vertex, value_of(vertex));
    } else if (!graph.is_observed(vertex)) {
      state.refresh(vertex);
    }
  }
  return state;
}

inline graph::Vertex vertex_named(const graph::Graph& graph, const std::string& name) {
  for (graph::Vertex vertex = 0; vertex < graph.size(); ++vertex) {
    if (!graph.is_list(vertex) && graph.name(vertex) == name) return vertex;
  }
  throw std::logic_error("the test's model has no node " + name);
}

}  // namespace manychain::test
