#pragma once

#include <nanobind/nanobind.h>

#include "bindings/common/batch.hpp"
#include "bindings/common/study.hpp"

namespace manychain::python {

/// A copy of a `Request` of _request.py. Throws InputError for an unfit option.
[[nodiscard]] bindings::Request request_of(nanobind::handle given);
/// A copy of a `DataSet` of _batch.py.
[[nodiscard]] DataSet data_set_of(nanobind::handle given);
/// A copy of a `Simulation` of _study.py, but for its number of sets.
[[nodiscard]] Simulation simulation_of(nanobind::handle given);

}  // namespace manychain::python
