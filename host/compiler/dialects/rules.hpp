// The other dialects' calls, each as a pattern and what it means in the core language.
#pragma once

#include <span>

#include "host/compiler/bugs/syntax.hpp"

namespace manychain::dialects {

enum class Role : char { kDistribution, kFunction };

struct Rule {
  bugs::Dialects dialects = 0;
  std::vector<bugs::Definition::Parameter> parameters;  // one whose default is NULL is left out of the meaning too
  bugs::Expression pattern;
  bugs::Expression meaning;
  /// Set if JAGS can read the same call otherwise. It is empty if that reading fails wherever they differ.
  std::optional<std::string_view> readings;
  bugs::Evidence::Difference::Weight weight = bugs::Evidence::Difference::Weight::kGrave;
};

/// In the order in which to try them.
[[nodiscard]] std::span<const Rule> rules_for(std::string_view name, Role role);

}  // namespace manychain::dialects
