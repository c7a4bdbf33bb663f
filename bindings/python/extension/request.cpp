#include "request.hpp"

#include <nanobind/ndarray.h>

#include "text.hpp"

namespace manychain::python {
namespace {

Array array_of(nb::handle given) {
  const auto values = nb::cast<nb::ndarray<const double, nb::f_contig, nb::device::cpu>>(given["values"]);
  Array array{{values.data(), values.data() + values.size()}};
  for (std::size_t axis = 0; axis < values.ndim(); ++axis)
    array.extents.push_back(static_cast<int>(values.shape(axis)));
  if (!given["fault"].is_none()) array.fault = bytes_of(given["fault"]);
  for (const nb::handle member : given["members"]) array.members.push_back(bytes_of(member));
  for (const nb::handle label : given["labels"]) array.levels.push_back(bytes_of(nb::str(label)));
  for (const nb::handle label : given["text"]) array.text.push_back(bytes_of(label));
  if (!array.text.empty()) {
    array.extents.clear();
    for (const nb::handle extent : given["text_shape"]) array.extents.push_back(nb::cast<int>(extent));
  }
  return array;
}

Arrays arrays_of(nb::handle given) {
  Arrays arrays;
  for (const auto& [name, array] : nb::cast<nb::dict>(given)) arrays.emplace(bytes_of(name), array_of(array));
  return arrays;
}

bindings::Value value_of(nb::handle given) {
  if (nb::isinstance<nb::bool_>(given)) return nb::cast<bool>(given);
  if (nb::isinstance<nb::str>(given)) return bytes_of(given);
  if (!nb::isinstance<nb::tuple>(given)) return nb::cast<double>(given);
  std::vector<double> numbers;
  numbers.reserve(nb::len(given));
  for (const nb::handle number : given) numbers.push_back(nb::cast<double>(number));
  return numbers;
}

}  // namespace

DataSet data_set_of(nb::handle given) {
  DataSet set{.name = bytes_of(given["name"]), .arrays = arrays_of(given["data"]), .rows = bytes_of(given["rows"])};
  for (const nb::handle path : given["files"]) set.files.emplace_back(bytes_of(path));
  if (nb::cast<bool>(given["is_table"])) set.table = "<data>";
  return set;
}

Simulation simulation_of(nb::handle given) {
  Simulation how{.at_arrays = arrays_of(given["values"])};
  for (const nb::handle path : given["files"]) how.at.emplace_back(bytes_of(path));
  for (const nb::handle list : given["responses"]) how.responses.push_back(bytes_of(list));
  return how;
}

bindings::Request request_of(nb::handle given) {
  bindings::Request request{.language = bindings::Language::kPython};
  ModelFiles& files = request.files;
  files.model = bytes_of(given["model_file"]);
  if (!given["model_text"].is_none()) files.text = bytes_of(given["model_text"]);
  files.arrays = arrays_of(given["data"]);
  for (const nb::handle path : given["data_files"]) files.data.emplace_back(bytes_of(path));
  for (const nb::handle arrays : given["inits"]) files.init_arrays.push_back(arrays_of(arrays));
  for (const nb::handle path : given["inits_files"]) files.inits.emplace_back(bytes_of(path));
  for (const nb::handle list : given["monitors"]) files.monitors.push_back(bytes_of(list));
  for (const auto& [name, value] : nb::cast<nb::dict>(given["options"]))
    bindings::set(request, bytes_of(name), value_of(value));
  return request;
}

}  // namespace manychain::python
