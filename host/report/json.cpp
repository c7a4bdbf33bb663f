#include <fmt/format.h>

#include "host/report/run_facts.hpp"
#include "manychain/summary.hpp"

namespace manychain {

std::string to_json(const Summary& summary) {
  using report::Json;
  Json parameters = Json::array();
  for (const Parameter& parameter : summary.parameters) {
    Json row{{"name", parameter.name}, {"mean", parameter.mean}, {"sd", parameter.sd},
             {"mcse", parameter.mcse}, {"ess", parameter.ess},   {"rhat", parameter.rhat}};
    for (std::size_t i = 0; i < kQuantileLevels.size(); ++i)
      row[fmt::format("q{:g}", 100 * kQuantileLevels.at(i))] = parameter.quantiles.at(i);
    parameters.push_back(std::move(row));
  }
  Json object{{"parameters", std::move(parameters)}};
  object.update(report::run_facts(summary));
  const auto add = [&](const char* key, const auto& figure) {
    if (figure) object[key] = *figure;
  };
  add("acceptance", summary.acceptance);
  add("divergences", summary.divergences);
  add("invalid_proposals", summary.invalid_proposals);
  add("log_evidence", summary.log_evidence);
  add("log_evidence_mcse", summary.log_evidence_mcse);
  add("weight_ess", summary.weight_ess);
  add("pareto_k", summary.pareto_k);
  return object.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace manychain
