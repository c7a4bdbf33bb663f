#include "host/api/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/api/data_use.hpp"
#include "host/compiler/dialects/evidence.hpp"
#include "host/compiler/dialects/translate.hpp"
#include "host/io/data/combined.hpp"
#include "host/io/data/formats.hpp"

namespace manychain::api {
namespace {

using Label = data::Combined::Part::Label;

/// A list of nothing but `~` nodes is initial values once some such node has data, unless it has fixed values too.
Label role_by_content(const data::Arrays& part, const data::Arrays& data, const data::Names& drawn,
                      const data::Names& used) {
  const auto is_drawn = [&](const auto& entry) { return drawn.contains(entry.first); };
  const auto is_fixed = [&](const auto& entry) { return used.contains(entry.first) && !is_drawn(entry); };
  return std::ranges::none_of(part, is_fixed) && std::ranges::any_of(data, is_drawn) ? Label::kInits : Label::kData;
}

void take_parts(const data::Combined& file, const Sources& sources, Inputs& inputs, std::vector<std::string>& notes) {
  data::Names drawn;
  bugs::for_each_relation(inputs.program->model_block, [&](const bugs::Relation& relation) {
    if (relation.stochastic) drawn.emplace(relation.target.name);
  });
  std::vector<std::string> roles;
  for (const auto& [source, line, label] : file.parts) {
    data::Arrays part = data::read_arrays(source, sources.array_order, inputs.usage, notes);
    if ((label != Label::kNone ? label : role_by_content(part, inputs.data, drawn, inputs.usage.names)) ==
        Label::kData) {
      roles.push_back(fmt::format("data from line {}", line));
      data::merge(inputs.data, std::move(part));
      inputs.data_files.push_back(source);
    } else if (!sources.inits.empty() || !sources.init_arrays.empty()) {
      roles.push_back(fmt::format("nothing from the initial values on line {}", line));
    } else {
      roles.push_back(fmt::format("initial values from line {}", line));
      inputs.own_inits.push_back(std::move(part));
    }
  }
  notes.push_back(fmt::format("{}: note: took {}", file.model->name, fmt::join(roles, ", ")));
}

}  // namespace

Inputs read_inputs(const Sources& sources, std::vector<std::string>& notes) {
  const data::Combined file = data::split_combined(sources.model);
  bugs::Program program = dialects::read_model(file.model, sources.dialect);
  data::Usage usage = usage_of(program, sources.monitors);
  Inputs inputs{std::make_shared<const bugs::Program>(std::move(program)), std::move(usage), {}, sources.data};
  inputs.usage.is_for_winbugs = sources.dialect == Dialect::kWinbugs;
  for (const text::SourcePtr& source : sources.data)
    (sources.later_data_replace ? data::replace : data::merge)(
        inputs.data, data::read_arrays(source, sources.array_order, inputs.usage, notes));
  data::merge(inputs.data, from_memory(sources.arrays, "<data>"));
  if (!file.parts.empty()) take_parts(file, sources, inputs, notes);
  const bool files_show_winbugs = !file.parts.empty() || std::ranges::any_of(inputs.data, [](const auto& entry) {
    return entry.second.is_by_rows;
  });
  dialects::check_reading(*inputs.program, files_show_winbugs, notes);
  return inputs;
}

}  // namespace manychain::api
