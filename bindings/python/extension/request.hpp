#pragma once

#include <nanobind/nanobind.h>

#include "bindings/common/request.hpp"

namespace manychain::python {

/// A copy of a `Request` of _request.py. Throws InputError for an unfit option.
[[nodiscard]] bindings::Request request_of(nanobind::handle given);

}  // namespace manychain::python
