#include "host/api/study/true_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/api/variables.hpp"
#include "host/compiler/bugs/parser.hpp"
#include "host/compiler/graph/data_scope.hpp"

namespace manychain::study {
namespace {

[[noreturn]] void refuse_role(const data::Array& array, const std::string& element, Variable::Role role) {
  const bool is_computed = role == Variable::Role::kComputed;
  text::fail(array.origin,
             fmt::format("`{}` {}, so it cannot have a true value", element,
                         is_computed                          ? "is defined with `<-`"
                         : role == Variable::Role::kUndefined ? "is not defined"
                                                              : "is data"),
             {.help = is_computed ? "give the `~` nodes that it is computed from"
                                  : "leave it out, or write NA for that element"});
}

}  // namespace

void add_true_values(const graph::Graph& design, const data::Arrays& values, const data::Names& responses,
                     data::Arrays& data) {
  const std::vector<Variable> variables = api::variables_of(design, {});
  graph::DataScope scope({}, {}, *design.data);
  for (const auto& [key, array] : values) {
    if (key.starts_with(".RNG.")) continue;  // a file of initial values may serve
    const text::SourcePtr source = text::make_source("--at", key);
    const std::vector<bugs::Expression> subsets = bugs::parse_variables(*source);
    const auto variable =
        subsets.size() == 1 ? std::ranges::find(variables, subsets[0].name, &Variable::name) : variables.end();
    if (variable == variables.end()) {
      std::vector<std::string_view> names;
      names.reserve(variables.size());
      for (const Variable& known : variables) names.emplace_back(known.name);
      text::fail(array.origin, fmt::format("the model has no variable `{:.40}` to give a true value", key),
                 {.help = text::did_you_mean(key, names)});
    }
    if (responses.contains(variable->name))
      text::fail(array.origin, fmt::format("`{}` is a response, so it cannot have a true value", variable->name));
    array.raise_fault();
    if (!array.numeric) text::fail(array.origin, fmt::format("`{}` is not an array of numbers", key));
    const data::Extents extents(variable->extents.begin(), variable->extents.end());
    const data::Extents own = scope.evaluator().subset_extents(subsets[0], extents);
    const std::vector<std::size_t> offsets = scope.evaluator().offsets(subsets[0], extents);
    const bool is_for_all = array.values.size() == 1 && offsets.size() > 1;
    if (!is_for_all && catalog::dropped(array.extents) != catalog::dropped(own)) {
      text::fail(array.origin, fmt::format("`{}` is {} in the model, but its true value is {}", key,
                                           data::describe(own), data::describe(array.extents)));
    }
    const auto is_unknown = [&](std::size_t offset) { return variable->roles[offset] == Variable::Role::kUnknown; };
    const bool skips_known = is_for_all && std::ranges::any_of(offsets, is_unknown);
    const data::Array blank{extents, std::vector(variable->roles.size(), data::kMissing), true, array.origin,
                            array.source};
    std::vector<double>& target = data.try_emplace(variable->name, blank).first->second.values;
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      const double value = array.values[is_for_all ? 0 : i];
      if (std::isnan(value) || (skips_known && !is_unknown(offsets[i]))) continue;
      const std::string element = graph::element_name(variable->name, extents, offsets[i]);
      if (!is_unknown(offsets[i])) refuse_role(array, element, variable->roles[offsets[i]]);
      if (!std::isnan(target[offsets[i]])) text::fail(array.origin, fmt::format("`{}` has two true values", element));
      target[offsets[i]] = value;
    }
  }
}

}  // namespace manychain::study
