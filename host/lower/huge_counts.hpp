// The whole log density of counts so large that the terms of the usual formula cancel to round-off.
#pragma once

#include "host/graph/graph.hpp"

namespace manychain::lower {

/// With all its constants. A form with huge counts gets the saddle-point expansion of Loader (2000).
[[nodiscard]] ir::Value whole_log_density(const graph::Form& form, const catalog::Law<catalog::Symbolic>& law,
                                          const ir::Value& x);

}  // namespace manychain::lower
