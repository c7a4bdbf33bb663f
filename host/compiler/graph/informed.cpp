#include "host/compiler/graph/informed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/compiler/graph/named_law.hpp"
#include "host/compiler/graph/node_functions.hpp"

namespace manychain::graph {
namespace {

void refuse_feedback(const bugs::Relation& relation, const bugs::Definitions* own) {
  const auto find = [&](std::string_view function) -> const Expression* {
    if (own != nullptr && own->contains(function)) return nullptr;
    for (const Expression* part : {&relation.value, &relation.lower, &relation.upper}) {
      if (const Expression* call = bugs::find_call(*part, function)) return call;
    }
    return nullptr;
  };
  if (const Expression* call = find("cut")) {
    text::fail(
        call->span, "`cut` is not supported where data depend on its result",
        {.note = "the draws of WinBUGS then come from no posterior, and change with its samplers (Plummer, 2015)",
         .help = "remove it for the full posterior, or fit the first part alone and give its results as priors"});
  }
  for (const std::string_view function : kReplicatingFunctions) {
    if (const Expression* call = find(function)) {
      text::fail(call->span, fmt::format("data cannot depend on the result of `{}`", function),
                 {.help = "give a node of its own the same distribution"});
    }
  }
}

}  // namespace

std::vector<bool> find_informed_variables(const Unrolled& unrolled) {
  const std::size_t size = unrolled.variables.size();
  std::vector<std::vector<const UnrolledRelation*>> relations(size);
  for (const UnrolledRelation& relation : unrolled.relations) relations[relation.variable].push_back(&relation);
  std::vector<const UnrolledRelation*> open;
  for (std::size_t id = 0; id < size; ++id) {
    const data::Array* data = unrolled.variables[id].data;
    const bool has_data = !relations[id].empty() && data != nullptr &&
                          !std::ranges::all_of(data->values, [](double x) { return std::isnan(x); });
    std::ranges::copy_if(relations[id], std::back_inserter(open), [&](const UnrolledRelation* own) {
      return own->relation->stochastic &&
             (has_data || (own->distribution != nullptr && !can_draw_anew(*own->distribution, *own->relation)));
    });
  }
  std::vector<bool> informed(size);
  while (!open.empty()) {
    const UnrolledRelation& child = *open.back();
    open.pop_back();
    refuse_feedback(*child.relation, unrolled.definitions);
    child.relation->for_each_parent([&](std::string_view name) {
      const auto parent = unrolled.by_name.find(name);
      if (parent == unrolled.by_name.end() || informed[parent->second] || child.counters(0).find(name)) return;
      informed[parent->second] = true;
      open.insert(open.end(), relations[parent->second].begin(), relations[parent->second].end());
    });
  }
  return informed;
}

}  // namespace manychain::graph
