#include "host/compiler/start/subsets.hpp"

#include <algorithm>
#include <numeric>

namespace manychain::start {
namespace {

/// The vertices of `changed` that the factors are computed from, apart from those that are `taken`. The
/// search stops once it has more than `most`.
std::vector<graph::Vertex> take_inputs(const graph::Graph& graph, const std::vector<graph::Vertex>& factors,
                                       const std::vector<graph::Vertex>& changed, std::vector<bool>& taken,
                                       std::size_t most) {
  std::vector<graph::Vertex> inputs;
  if (changed.empty()) return inputs;
  const auto add_parents = [&](graph::Vertex vertex) {
    for (const graph::Operand parent : graph.parents(vertex)) {
      const auto found = std::ranges::lower_bound(changed, parent);
      if (found == changed.end() || *found != parent || taken[found - changed.begin()]) continue;
      taken[found - changed.begin()] = true;
      inputs.push_back(parent);
    }
  };
  for (const graph::Vertex factor : factors) add_parents(factor);
  for (std::size_t next = 0; next < inputs.size() && inputs.size() <= most;) add_parents(inputs[next++]);
  std::ranges::sort(inputs);
  return inputs;
}

/// Whether the last factor needs many changed vertices and the first does not.
bool is_long_recursion(const graph::Graph& graph, const plan::Reach& reach) {
  constexpr std::size_t kMany = 4096;
  const auto needs_many = [&](graph::Vertex factor) {
    std::vector<bool> taken(reach.changed.size());
    return take_inputs(graph, {factor}, reach.changed, taken, kMany).size() > kMany;
  };
  return reach.changed.size() > kMany && needs_many(reach.factors.back()) && !needs_many(reach.factors.front());
}

}  // namespace

std::vector<graph::Vertex> some_of(const std::vector<graph::Vertex>& all, std::size_t most) {
  std::vector<graph::Vertex> chosen(std::min(all.size(), most));
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = all[(2 * i + 1) * all.size() / (2 * chosen.size())];
  return chosen;
}

std::vector<plan::Reach> stages_of(const graph::Graph& graph, const plan::Reach& reach, std::size_t first,
                                   std::size_t most) {
  const std::vector<graph::Vertex> chosen =
      reach.factors.size() > most && is_long_recursion(graph, reach)
          ? std::vector(reach.factors.begin(), reach.factors.begin() + static_cast<std::ptrdiff_t>(most))
          : some_of(reach.factors, most);
  // Steps of the golden section leave no long gap, wherever they stop.
  std::size_t stride = 1 + chosen.size() * 618 / 1000;
  while (!chosen.empty() && std::gcd(stride, chosen.size()) != 1) ++stride;
  std::vector<bool> taken(reach.changed.size());
  std::vector<plan::Reach> stages;
  for (std::size_t done = 0; done < chosen.size();) {
    plan::Reach& stage = stages.emplace_back();
    stage.factors.resize(std::min(std::max(first, done), chosen.size() - done));
    for (graph::Vertex& factor : stage.factors) factor = chosen[done++ * stride % chosen.size()];
    stage.changed = take_inputs(graph, stage.factors, reach.changed, taken, reach.changed.size());
  }
  return stages;
}

}  // namespace manychain::start
