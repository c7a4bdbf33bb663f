// Which variables of a model's text depend on which, before there are any data.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "host/compiler/bugs/syntax.hpp"

namespace manychain::dialects {

using Names = std::unordered_set<std::string_view>;

[[nodiscard]] bool mentions(const bugs::Expression& expression, const Names& names);

class Dependence {
 public:
  explicit Dependence(const std::vector<bugs::Statement>& block);

  /// The variables on the left of a `~`, and those on the left of a `<-`.
  [[nodiscard]] const Names& drawn() const { return drawn_; }
  [[nodiscard]] const Names& computed() const { return computed_; }

  /// Whether it reads nothing that is drawn, or is computed from such.
  [[nodiscard]] bool is_fixed(const bugs::Expression& expression) const { return !mentions(expression, random_); }
  /// The variables that one of these depends on, leaving aside that it may depend on itself.
  [[nodiscard]] Names ancestors(const Names& names) const;
  /// Those that have a `~` with fixed parameters, and that another `~` depends on.
  [[nodiscard]] Names top_parameters() const;

 private:
  std::unordered_multimap<std::string_view, std::string_view> parents_;
  Names drawn_;
  Names computed_;
  Names random_;
  Names roots_;
};

}  // namespace manychain::dialects
