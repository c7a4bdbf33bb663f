#include "result.hpp"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>

#include "text.hpp"

namespace manychain::python {
namespace {

using Numbers = std::vector<double>;

nb::object numpy_of(Numbers numbers, std::initializer_list<std::size_t> shape) {
  auto owned = std::make_unique<Numbers>(std::move(numbers));
  const nb::capsule owner(owned.get(), [](void* pointer) noexcept { delete static_cast<Numbers*>(pointer); });
  return nb::ndarray<nb::numpy, double>(owned.release()->data(), shape, owner).cast();
}

nb::dict saved_of(Draws draws) {
  nb::dict result;
  result["names"] = texts_of(draws.names);
  const auto count = static_cast<std::size_t>(draws.count);
  const auto chains = static_cast<std::size_t>(draws.chains);
  result["values"] = numpy_of(std::move(draws.values), {count, chains, draws.names.size()});
  return result;
}

/// The JSON has these too, but cannot tell an infinite R-hat from none.
nb::dict estimates_of(const std::vector<Parameter>& parameters) {
  nb::dict result;
  for (const Parameter& p : parameters) {
    const auto& q = p.quantiles;
    result[text_of(p.name)] = nb::make_tuple(p.mean, p.sd, q[0], q[1], q[2], q[3], q[4], p.mcse, p.ess, p.rhat);
  }
  return result;
}

nb::dict shapes_of(const std::vector<Variable>& variables) {
  nb::dict result;
  for (const Variable& variable : variables) {
    nb::list axes;
    for (std::size_t i = 0; i < variable.extents.size(); ++i) {
      const Factor& factor = variable.factors[i];
      axes.append(nb::make_tuple(variable.extents[i], text_of(factor.name), texts_of(factor.levels)));
    }
    result[text_of(variable.name)] = axes;
  }
  return result;
}

nb::dict observed_of(const std::vector<Variable>& variables) {
  nb::dict result;
  for (const Variable& variable : variables) {
    if (std::ranges::count(variable.roles, Variable::Role::kObserved) == 0) continue;
    Numbers values = variable.values;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (variable.roles[i] != Variable::Role::kObserved) values[i] = std::numeric_limits<double>::quiet_NaN();
    }
    result[text_of(variable.name)] = numpy_of(std::move(values), {variable.values.size()});
  }
  return result;
}

/// Of the first rows alone, if there are many.
std::string short_table(Summary summary) {
  constexpr std::size_t kMostRows = 30;
  constexpr std::size_t kRowsOfMany = 15;
  if (summary.parameters.size() > kMostRows) {
    summary.notes.push_back(std::to_string(summary.parameters.size() - kRowsOfMany) +
                            " more rows are in `fit.table()`.");
    summary.parameters.resize(kRowsOfMany);
  }
  return to_table(summary);
}

}  // namespace

nb::dict result_of(bindings::Batch batch) {
  nb::list positions;
  for (const int position : batch.positions) positions.append(position);
  nb::dict figures;
  for (std::size_t i = 0; i < batch.figures.size(); ++i)
    figures[text_of(batch.figure_names[i])] = numpy_of(std::move(batch.figures[i]), {batch.positions.size()});
  nb::dict result;
  result["verdicts"] = texts_of(batch.verdicts);
  result["messages"] = texts_of(batch.messages);
  result["json"] = texts_of(batch.json);
  result["positions"] = positions;
  result["variables"] = texts_of(batch.variables);
  result["labels"] = texts_of(batch.labels);
  result["figures"] = figures;
  result["warnings"] = texts_of(batch.warnings);
  result["interrupted"] = batch.interrupted;
  return result;
}

nb::tuple result_of(bindings::Simulated simulated) {
  nb::list sets;
  for (SimulatedSet& set : simulated.sets) {
    nb::dict data;
    for (auto& [name, array] : set.data) {
      const std::size_t size = array.values.size();
      nb::list shape;
      for (const int extent : array.extents) shape.append(extent);
      if (array.extents.empty() && size != 1) shape.append(size);
      data[text_of(name)] = nb::make_tuple(numpy_of(std::move(array.values), {size}), shape);
    }
    sets.append(data);
  }
  nb::dict truth;
  for (std::size_t i = 0; i < simulated.names.size(); ++i) {
    Numbers column(simulated.sets.size());
    std::ranges::transform(simulated.sets, column.begin(), [i](const SimulatedSet& set) { return set.truth[i]; });
    truth[text_of(simulated.names[i])] = numpy_of(std::move(column), {simulated.sets.size()});
  }
  return nb::make_tuple(sets, truth, texts_of(simulated.warnings));
}

nb::dict result_of(bindings::Fit fit) {
  nb::dict result;
  result["json"] = text_of(to_json(fit.summary));
  result["table"] = text_of(to_table(fit.summary));
  result["estimates"] = estimates_of(fit.summary.parameters);
  result["interrupted"] = fit.summary.interrupted;
  result["short_table"] = text_of(short_table(std::move(fit.summary)));
  result["monitors"] = saved_of(std::move(fit.draws.monitors));
  result["predictions"] = saved_of(std::move(fit.draws.predictions));
  result["log_likelihoods"] = saved_of(std::move(fit.draws.log_likelihoods));
  result["shapes"] = shapes_of(fit.variables);
  result["observed"] = observed_of(fit.variables);
  result["warnings"] = texts_of(fit.warnings);
  result["checkpoint"] = nb::bytes(fit.checkpoint.data(), fit.checkpoint.size());
  return result;
}

}  // namespace manychain::python
