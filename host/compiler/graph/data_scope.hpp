#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "host/compiler/graph/evaluator.hpp"

namespace manychain::graph {

/// What loop ranges, sizes and indices on the left may use: the data, the sizes of declared arrays, and whole
/// variables that the block computes from those outside its loops.
class DataScope final : public Scope {
 public:
  DataScope(const std::vector<bugs::Statement>& block, const std::vector<Expression>& declarations,
            const data::Arrays& data, const bugs::Definitions* functions = nullptr);

  [[nodiscard]] Evaluator evaluator(Counters counters = {}) { return {workspace_, counters, origin_}; }
  /// Nothing if the variable is not declared.
  [[nodiscard]] std::optional<data::Extents> declared_extents(std::string_view name);

  [[nodiscard]] const bugs::Definitions* definitions() const override { return functions_; }
  [[nodiscard]] bool has(std::string_view name) const override { return data_.contains(name); }
  int find(const Expression& variable) override;
  const data::Extents& extents(int variable) override { return arrays_[variable]->extents; }
  std::optional<Scalar> element(int variable, std::size_t offset) override;
  text::Advice advice_on_missing(int variable) override;

 private:
  const data::Array& look_up(const Expression& variable);

  const data::Arrays& data_;
  const bugs::Definitions* functions_;
  std::unordered_map<std::string_view, const Expression*> declarations_;
  std::unordered_map<std::string_view, const Expression*> definitions_;
  std::unordered_map<std::string_view, int> numbers_;  // kNone while it is being looked up
  std::vector<const data::Array*> arrays_;
  std::deque<data::Array> computed_;
  Graph unused_graph_;  // all values are known, so no vertex is ever made
  FormBuilder forms_{unused_graph_};
  Workspace workspace_{*this, forms_};
  Origin origin_;
};

/// Throws InputError if the array holds text or a list.
void require_numbers(const data::Array& array, const Expression& use);

}  // namespace manychain::graph
