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
  const bugs::Definition* distribution = nullptr;  // if that of its `~` is a defined one

  [[nodiscard]] Counters counters(int instance) const;
};

/// An element that `<-` computes from data, and that `~` then takes as observed.
struct Transform {
  Place place;
  int computing = 0;  // the instances
  int drawing = 0;
};

/// Which of its two relations owns such an element.
enum class TransformOwner { kComputing, kDrawing };

struct Unrolled {
  const bugs::Definitions* definitions = nullptr;
  /// Those of the data, then those of the block. One whose shape is that of its value has no extents yet.
  std::vector<Variable> variables = {};
  std::unordered_map<std::string_view, int> by_name = {};
  std::vector<UnrolledRelation> relations = {};  // those that have instances
  std::vector<std::vector<int>> owners = {};     // [variable][element]: the instance that defines it, or kNone
  std::vector<int> first_offsets = {};           // by instance: the first element that it defines
  std::vector<Transform> transforms = {};
  int instances = 0;

  [[nodiscard]] const UnrolledRelation& relation_of(int instance) const;
  /// kNone if there is none. A variable that takes its size from its one relation has one owner for all elements.
  [[nodiscard]] int owner_of(int variable, std::size_t offset) const {
    const std::vector<int>& own = owners[variable];
    return own.empty() ? kNone : own[own.size() == 1 ? 0 : offset];
  }
};

/// Throws InputError for a range or index that the data do not fix, and for an element that is defined twice.
[[nodiscard]] Unrolled unroll(const std::vector<bugs::Statement>& block, const std::vector<Expression>& declarations,
                              const bugs::Definitions& definitions, const data::Arrays& data, TransformOwner owner);

/// Adds the block of `additions`, whose declarations include the model's, and the arrays that have joined the data.
[[nodiscard]] Unrolled unroll_more(Unrolled earlier, const bugs::Program& model, const bugs::Program& additions,
                                   const data::Arrays& data);

}  // namespace manychain::graph
