// A finite chain's summary as a table and as JSON.
#include <fmt/format.h>

#include <cmath>

#include "host/io/report/run_facts.hpp"
#include "host/text/source.hpp"
#include "manychain/markov.hpp"

namespace manychain {
namespace {

std::string probability(double p) {
  if (std::isnan(p)) return "-";
  return p == 0 || p >= 1e-3 ? fmt::format("{:.6f}", p) : fmt::format("{:.2e}", p);
}

std::vector<std::string> names_in(const ClosedClass& closed, const MarkovSummary& summary) {
  std::vector<std::string> names;
  names.reserve(closed.states.size());
  for (const int state : closed.states) names.push_back(summary.states.at(state).name);
  return names;
}

std::string states_table(const MarkovSummary& summary) {
  std::vector<report::Row> rows{{"state", "frequency", "mcse", "stationary", "limit from " + summary.start}};
  for (const MarkovState& state : summary.states) {
    rows.push_back({state.name, probability(state.frequency),
                    std::isnan(state.mcse) ? "-" : fmt::format("{:.2g}", state.mcse), probability(state.stationary),
                    probability(state.limit)});
  }
  for (report::Row& row : rows) row.resize(summary.closed_classes.size() == 1 ? 4 : 5);
  std::string table = report::aligned(rows);
  for (const std::string& note : summary.notes) table += note + "\n";
  return table;
}

std::string structure(const MarkovSummary& summary) {
  const auto periodicity = [](int period) {
    return period == 1 ? "aperiodic" : fmt::format("periodic, with period {}", period);
  };
  if (!summary.reducible) return fmt::format("The chain is irreducible and {}.\n", periodicity(summary.period));
  std::string lines = fmt::format("The chain is reducible, with {}:\n",
                                  text::counted(summary.closed_classes.size(), "closed class", "closed classes"));
  for (const ClosedClass& closed : summary.closed_classes) {
    lines += fmt::format("  {} ({})\n", text::listed(names_in(closed, summary)),
                         closed.states.size() == 1 ? "absorbing" : periodicity(closed.period));
  }
  return lines;
}

/// The first steps and then ever fewer, until only round-off is left.
std::string distances_table(const MarkovSummary& summary) {
  std::vector<report::Row> rows{{"step", "distance"}};
  for (std::size_t step = 0, stride = 1; step < summary.distances.size(); ++step) {
    if (step == 10 * stride) stride *= 10;
    if (step % stride != 0 && step + 1 < summary.distances.size()) continue;
    rows.push_back({std::to_string(step), probability(summary.distances[step])});
    if (summary.distances[step] < 1e-12) break;
  }
  return fmt::format("Exact total-variation distance to the {}, from state {}:\n{}",
                     summary.closed_classes.size() == 1 ? "stationary distribution" : "limit", summary.start,
                     report::aligned(rows));
}

}  // namespace

std::string to_table(const MarkovSummary& summary) {
  return fmt::format(
      "{}\n{}\n{}\n{}. {} chains on the {}, each with {} warm-up steps and {} counted; seed {}; {:.2f} s.\n",
      states_table(summary), structure(summary), distances_table(summary),
      summary.converged ? "Converged" : "NOT CONVERGED", summary.chains,
      summary.backend == Backend::kCuda ? "GPU" : "CPU", summary.warmup, summary.draws, summary.seed,
      summary.seconds.total);
}

std::string to_json(const MarkovSummary& summary) {
  using report::Json;
  Json states = Json::array();
  for (const MarkovState& state : summary.states) {
    states.push_back({{"name", state.name},
                      {"frequency", state.frequency},
                      {"mcse", state.mcse},
                      {"stationary", state.stationary},
                      {"limit", state.limit}});
  }
  Json classes = Json::array();
  for (const ClosedClass& closed : summary.closed_classes) {
    classes.push_back({{"states", names_in(closed, summary)}, {"period", closed.period}});
  }
  Json object{{"states", std::move(states)}, {"reducible", summary.reducible},
              {"period", summary.period},    {"closed_classes", std::move(classes)},
              {"start", summary.start},      {"distances", summary.distances},
              {"notes", summary.notes}};
  object.update(report::run_facts(summary));
  return report::printed(object);
}

}  // namespace manychain
