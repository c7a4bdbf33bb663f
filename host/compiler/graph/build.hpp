#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/compiler/graph/bind.hpp"

namespace manychain::graph {

/// A model's graph, with what it takes to add to it.
class Builder {
 public:
  /// Runs the data block and the transformations of data, then unrolls the model over the data. Throws InputError at
  /// the first fault, and adds a warning for data that nothing uses.
  Builder(std::shared_ptr<const bugs::Program> program, data::Arrays data, std::vector<std::string>& warnings,
          std::uint64_t data_seed = 0);
  /// The same model on other data, which already hold all that it computes as data.
  Builder(const Graph& model, data::Arrays data);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] Graph take() && { return std::move(graph_); }
  [[nodiscard]] const Unrolled& unrolled() const { return binder_->unrolled(); }

  /// The graph in which the observed sums have no effect. Their terms are its vertices.
  [[nodiscard]] const Graph& unconstrained() const { return unconstrained_ ? *unconstrained_ : graph_; }
  [[nodiscard]] const std::vector<ObservedSum>& sums() const { return sums_; }

  /// Adds relations that define new variables, and their data. The declarations must include the model's.
  void extend(std::shared_ptr<const bugs::Program> additions, data::Arrays data);

 private:
  [[nodiscard]] Unrolled unroll_model(const bugs::Program& program, TransformOwner owner) const;
  void build(std::shared_ptr<const bugs::Program> program, Unrolled unrolled);

  std::shared_ptr<data::Arrays> data_;
  Graph graph_;
  std::unique_ptr<Binder> binder_;
  std::optional<Graph> unconstrained_;
  std::vector<ObservedSum> sums_;
};

}  // namespace manychain::graph
