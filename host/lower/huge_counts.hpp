// The log density of counts so large that the terms of the usual formula cancel to round-off.
#pragma once

#include "host/graph/graph.hpp"

namespace manychain::lower {

/// Only such a form pays for the exact formula.
[[nodiscard]] bool may_have_huge_count(const graph::Form& form);

[[nodiscard]] ir::Value log_density_at_any_count(const catalog::Law<catalog::Symbolic>& law, const ir::Value& x);

}  // namespace manychain::lower
