// A model with a design, from which data sets and their true values are drawn.
#pragma once

#include <memory>

#include "host/api/compiled.hpp"
#include "host/api/study/forward.hpp"
#include "host/api/study/responses.hpp"
#include "manychain/study.hpp"

namespace manychain::study {

class Design {
 public:
  Design(const ModelFiles& files, const Simulation& simulation);
  Design(const Design&) = delete;
  Design& operator=(const Design&) = delete;

  /// What all fits share: the model, the data that are not drawn, the initial values and the monitors.
  [[nodiscard]] const ModelFiles& shared() const { return shared_; }
  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  [[nodiscard]] const std::vector<Response>& responses() const { return responses_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return shared_.monitors; }
  /// Whether all unknowns are drawn from their prior.
  [[nodiscard]] bool is_from_prior() const { return is_from_prior_; }

  /// Its data are only the responses.
  [[nodiscard]] SimulatedSet draw(std::size_t number, std::uint64_t seed) const;
  [[nodiscard]] std::vector<double> truth(std::size_t number, std::uint64_t seed) const;
  /// Draws each once, since leaving out those that fail would change the prior.
  void require_drawable(std::size_t sets, std::uint64_t seed) const;

 private:
  /// The observed dinterval that `C(,)` puts on an element of a response.
  struct Mark {
    graph::Vertex vertex;
    std::size_t response;
    int offset;
  };

  void build(std::shared_ptr<const bugs::Program> program, data::Arrays data);
  void prepare_draws(const graph::Graph& design);
  void require_planned_limits(const graph::Graph& design);
  void choose_monitors(const graph::Graph& design, std::vector<std::string> lists);
  [[nodiscard]] const std::vector<graph::Operand>& operands(const Response& response) const;
  /// By response, with NaN for what is not seen.
  [[nodiscard]] std::vector<std::vector<double>> seen(graph::Values& values, std::size_t number) const;
  [[nodiscard]] std::vector<double> truth(graph::Values& values, const std::vector<std::vector<double>>& seen) const;

  ModelFiles shared_;
  std::vector<std::string> files_;
  std::vector<std::string> warnings_;
  std::vector<Response> responses_;
  graph::Graph graph_;  // with the responses missing, and the true values as data
  std::vector<Mark> marks_;
  std::unique_ptr<ForwardSampler> forward_;
  std::vector<graph::Monitor> monitors_;
  bool is_from_prior_ = true;
  bool has_deviance_ = true;  // whether the responses' own densities make it up
};

}  // namespace manychain::study

namespace manychain {

struct Simulator::Loaded : study::Design {
  using Design::Design;
};

}  // namespace manychain
