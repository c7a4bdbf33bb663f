// What a model's text does with the data that are factors, and which extents of its arrays go together.
#pragma once

#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "host/compiler/bugs/syntax.hpp"
#include "host/text/arrays.hpp"

namespace manychain::categories {

/// A variable, and one of its dimensions from 0. An expression that is a vector has no name, and a number of its own.
using Axis = std::pair<std::string_view, std::size_t>;

/// If a position of one axis stands for a level, so does that of the other, as for `effect[j] <- alpha[j] - mu`.
struct Link {
  Axis to;
  const bugs::Expression* positions = nullptr;  // a range of those for which it holds, or null for all
};

/// It points into the program. Each map is by the name of a factor.
struct Uses {
  std::multimap<std::string_view, Axis> axes;  // that it indexes, that its `dcat` weighs, or that it is tested along
  std::map<std::string_view, text::Span> as_numbers;
  std::map<std::string_view, text::Span> as_ordered;  // where its codes mean more than which level it is
  std::vector<std::pair<std::string_view, std::string_view>> compared;
  std::multimap<Axis, Link> links;
  std::set<std::string_view> random;  // the variables that are drawn, or computed from such

  /// The axes that the factor indexes, and all that links lead to from those.
  [[nodiscard]] std::set<Axis> reached_by(std::string_view factor) const;
};

[[nodiscard]] Uses find_uses(const bugs::Program& program, const data::Arrays& data, const data::Names& factors);

}  // namespace manychain::categories
