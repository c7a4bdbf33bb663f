// The first pass over a block: its loops become instances, and its variables get their sizes.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "host/compiler/graph/evaluator.hpp"

namespace manychain::graph {

struct UnrolledRelation {
  const bugs::Relation* relation = nullptr;
  int variable = kNone;
  std::vector<std::string_view> counter_names;
  std::vector<int> counter_values;  // [instance][counter]
  int first_instance = 0;           // instances are numbered across all relations
  int instances = 0;

  [[nodiscard]] Counters counters(int instance) const;
};

struct Unrolled {
  /// Those of the data, then those of the block. One whose shape is that of its value has no extents yet.
  std::vector<Variable> variables;
  std::unordered_map<std::string_view, int> by_name;
  std::vector<UnrolledRelation> relations;  // those that have instances
  std::vector<std::vector<int>> owners;     // [variable][element]: the instance that defines it, or kNone
  std::vector<int> first_offsets;           // by instance: the first element that it defines
  int instances = 0;

  [[nodiscard]] const UnrolledRelation& relation_of(int instance) const;
};

/// Throws InputError for a range or index that the data do not fix, and for an element that is defined twice.
[[nodiscard]] Unrolled unroll(const std::vector<bugs::Statement>& block, const std::vector<Expression>& declarations,
                              const data::Arrays& data);

/// Adds the block of `additions`, whose declarations include the model's, and the arrays that have joined the data.
[[nodiscard]] Unrolled unroll_more(Unrolled earlier, const bugs::Program& model, const bugs::Program& additions,
                                   const data::Arrays& data);

}  // namespace manychain::graph
