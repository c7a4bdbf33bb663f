#pragma once

#include <nanobind/nanobind.h>

#include "bindings/common/fit.hpp"

namespace manychain::python {

/// A `Result` of _result.py, which takes over the draws without a copy.
[[nodiscard]] nanobind::dict result_of(bindings::Fit fit);

}  // namespace manychain::python
