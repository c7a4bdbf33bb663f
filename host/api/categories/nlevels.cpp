#include "host/api/categories/nlevels.hpp"

#include <fmt/format.h>

namespace manychain::categories {
namespace {

struct LevelCounter {
  const bugs::Program& program;
  data::Arrays& arrays;
  const StatedLevels& stated;

  [[nodiscard]] double count(const bugs::Expression& factor) const {
    const std::string name(factor.name);
    if (const auto given = arrays.find(name); given != arrays.end()) {
      given->second.raise_fault();
      if (!given->second.levels.empty()) return static_cast<double>(given->second.levels.size());
    } else if (stated.contains(name)) {
      return static_cast<double>(stated.at(name).size());
    }
    // A simulated data set has the codes of a factor, and this beside them.
    if (const auto own = arrays.find(name_of_count(name)); own != arrays.end() && own->second.values.size() == 1)
      return own->second.values[0];
    if (!arrays.contains(name)) {
      std::vector<std::string_view> names;
      names.reserve(arrays.size());
      for (const auto& entry : arrays) names.emplace_back(entry.first);
      text::fail(factor.span, fmt::format("`{}` is not in the data, so it has no levels to count", name),
                 {.help = text::did_you_mean(name, names)});
    }
    text::fail(factor.span, fmt::format("`{}` is not a factor of the data, so it has no levels to count", name),
               {.help = fmt::format("write `max({})`, or {}", name, kOnStating)});
  }

  void replace_in(bugs::Expression& expression) const {
    if (expression.calls("nlevels")) {
      if (expression.arguments.size() != 1 || expression.arguments[0].kind != bugs::Expression::Kind::kVariable)
        text::fail(expression.span, "`nlevels` takes the name of one factor");
      const bugs::Expression& factor = expression.arguments[0];
      const std::string_view datum = program.keep(name_of_count(factor.name));
      arrays.insert_or_assign(std::string(datum), data::Array{{1}, {count(factor)}, true, factor.span, program.source});
      expression = bugs::make_node(bugs::Expression::Kind::kVariable, factor.span, datum);
    }
    for (bugs::Expression& argument : expression.arguments) replace_in(argument);
  }

  void replace_in(std::vector<bugs::Statement>& block) const {
    for (auto& [relation, loop] : block) {
      if (loop) {
        replace_in(loop->range);
        replace_in(loop->body);
      } else if (relation) {
        for (bugs::Expression* part : {&relation->target, &relation->value, &relation->lower, &relation->upper})
          replace_in(*part);
      }
    }
  }
};

}  // namespace

std::string name_of_count(std::string_view factor) { return fmt::format("nlevels({})", factor); }

void replace_nlevels(bugs::Program& program, data::Arrays& data, const StatedLevels& stated) {
  if (program.definitions->contains("nlevels")) return;
  const LevelCounter counter{program, data, stated};
  for (bugs::Expression& declaration : program.declarations) counter.replace_in(declaration);
  counter.replace_in(program.data_block);
  counter.replace_in(program.model_block);
}

}  // namespace manychain::categories
