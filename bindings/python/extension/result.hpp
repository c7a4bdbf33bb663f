#pragma once

#include <nanobind/nanobind.h>

#include "bindings/common/batch.hpp"
#include "bindings/common/fit.hpp"
#include "bindings/common/study.hpp"

namespace manychain::python {

/// A `Result` of _result.py, which takes over the draws without a copy.
[[nodiscard]] nanobind::dict result_of(bindings::Fit fit);
/// A `BatchResult` of _batch.py.
[[nodiscard]] nanobind::dict result_of(bindings::Batch batch);
/// The data sets, with each array as its values and its shape, then the truth and the warnings.
[[nodiscard]] nanobind::tuple result_of(bindings::Simulated simulated);

}  // namespace manychain::python
