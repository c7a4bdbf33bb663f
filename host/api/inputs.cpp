#include "host/api/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/api/data_use.hpp"
#include "host/compiler/dialects/censoring.hpp"
#include "host/compiler/dialects/dependence.hpp"
#include "host/compiler/dialects/evidence.hpp"
#include "host/compiler/dialects/translate.hpp"
#include "host/io/data/combined.hpp"
#include "host/io/data/formats.hpp"

namespace manychain::api {
namespace {

using Label = data::Combined::Part::Label;

class PartTaker {
 public:
  PartTaker(const Sources& sources, const bugs::Program& program, Inputs& inputs)
      : sources_(sources),
        inputs_(inputs),
        dependence_(program.model_block),
        parameters_(dependence_.top_parameters()) {}

  void take(const data::Combined& file, std::vector<std::string>& notes) {
    std::vector<std::pair<const data::Combined::Part*, data::Arrays>> rest;
    for (const data::Combined::Part& part : file.parts) {
      data::Arrays arrays = data::read_arrays(part.source, sources_.array_order, inputs_.usage, notes);
      const auto is_fixed = [&](const auto& entry) {
        return inputs_.usage.names.contains(entry.first) && !is_drawn(entry.first) &&
               !dependence_.computed().contains(entry.first);
      };
      if (part.label == Label::kData || (part.label == Label::kNone && std::ranges::any_of(arrays, is_fixed))) {
        take_data(part, std::move(arrays));
      } else {
        rest.emplace_back(&part, std::move(arrays));
      }
    }
    for (auto& [part, arrays] : rest) {
      if (part->label == Label::kInits || are_inits(*part, arrays)) {
        take_inits(*part, std::move(arrays));
      } else {
        take_data(*part, std::move(arrays));
      }
    }
    notes.push_back(fmt::format("{}: note: took {}", file.model->name, fmt::join(roles_, "; ")));
  }

 private:
  [[nodiscard]] bool is_drawn(std::string_view name) const { return dependence_.drawn().contains(name); }

  /// Of a list of nothing but `~` nodes, with no label.
  [[nodiscard]] bool are_inits(const data::Combined::Part& part, const data::Arrays& arrays) const {
    const auto count = [](const data::Arrays& among, const auto& test) {
      return std::ranges::count_if(among, [&](const auto& entry) { return test(entry.first); });
    };
    const auto parameters = count(arrays, [&](const std::string& name) { return parameters_.contains(name); });
    const bool has_observations = count(inputs_.data, [&](const std::string& name) { return is_drawn(name); }) > 0;
    if (parameters > 0 && (has_observations || parameters == std::ssize(arrays))) return true;
    if (parameters == 0 && !has_observations) return false;
    text::fail(arrays.empty() ? text::Span{part.source.get(), 0, 0} : arrays.begin()->second.origin,
               "this list could be data or initial values", {.help = "write `Data` or `Inits` on a line above it"});
  }

  void note(std::string_view role, const data::Combined::Part& part, const data::Arrays& arrays) {
    std::vector<std::string> names;
    for (const auto& entry : arrays) names.push_back(entry.first);
    roles_.push_back(fmt::format("{} line {} ({})", role, part.line, text::listed(names)));
  }

  void take_data(const data::Combined::Part& part, data::Arrays arrays) {
    note("data from", part, arrays);
    data::merge(inputs_.data, std::move(arrays));
    inputs_.data_files.push_back(part.source);
  }

  void take_inits(const data::Combined::Part& part, data::Arrays arrays) {
    const bool are_replaced = !sources_.inits.empty() || !sources_.init_arrays.empty();
    note(are_replaced ? "none of the initial values on" : "initial values from", part, arrays);
    if (!are_replaced) inputs_.own_inits.push_back(std::move(arrays));
  }

  const Sources& sources_;
  Inputs& inputs_;
  dialects::Dependence dependence_;
  dialects::Names parameters_;
  std::vector<std::string> roles_;
};

double count_rows(const data::Arrays& arrays) {
  for (const auto& [name, array] : arrays) {
    if (array.is_column && array.numeric) return array.extents[0];
    if (array.is_column && array.as_text) return array.as_text->extents[0];
  }
  text::fail("--rows counts the rows of a table of numbers, and this data set is none");
}

void add_own_data(const Sources& sources, Inputs& inputs, std::vector<std::string>& notes) {
  const OwnData& own = sources.own;
  data::Arrays arrays = from_memory(own.arrays, own.table.value_or("<data>"));
  for (auto& [name, array] : arrays) array.is_column = own.table.has_value();
  for (const text::SourcePtr& source : own.files) {
    data::merge(arrays, data::read_arrays(source, sources.array_order, inputs.usage, notes));
    inputs.data_files.push_back(source);
  }
  if (!own.rows.empty()) data::merge(arrays, from_memory({{own.rows, {{count_rows(arrays)}}}}, "--rows"));
  data::merge(inputs.data, std::move(arrays));
}

}  // namespace

data::Usage usage_in(const Sources& sources) {
  data::Usage usage =
      usage_of(dialects::read_model(data::split_combined(sources.model).model, sources.dialect), sources.monitors);
  usage.is_for_winbugs = sources.dialect == Dialect::kWinbugs;
  return usage;
}

Inputs read_inputs(const Sources& sources, std::vector<std::string>& notes) {
  const data::Combined file = data::split_combined(sources.model);
  const auto program = std::make_shared<bugs::Program>(dialects::read_model(file.model, sources.dialect));
  Inputs inputs{program, usage_of(*program, sources.monitors), {}, sources.data};
  if (sources.refits.leave_out) inputs.usage.names.insert(*sources.refits.leave_out);
  inputs.usage.is_for_winbugs = sources.dialect == Dialect::kWinbugs;
  for (const text::SourcePtr& source : sources.data)
    (sources.later_data_replace ? data::replace : data::merge)(
        inputs.data, data::read_arrays(source, sources.array_order, inputs.usage, notes));
  data::merge(inputs.data, from_memory(sources.arrays, "<data>"));
  add_own_data(sources, inputs, notes);
  if (!file.parts.empty()) PartTaker(sources, *program, inputs).take(file, notes);
  categories::check_levels(sources.levels, inputs.usage.names);
  inputs.factors = categories::code_factors(*program, inputs.data, sources.levels, notes);
  inputs.usage.names.merge(usage_of(*program).names);  // with the data that stand for `nlevels`
  dialects::mark_censored_parameters(*program, inputs.data);
  const bool files_show_winbugs = !file.parts.empty() || std::ranges::any_of(inputs.data, [](const auto& entry) {
    return entry.second.is_by_rows;
  });
  dialects::check_reading(*inputs.program, files_show_winbugs, notes);
  return inputs;
}

}  // namespace manychain::api
