#pragma once

#include "host/compiler/bugs/syntax.hpp"

namespace manychain::dialects {

/// Gives each I(,) and C(,) of the model block the meaning that it has in the program's dialect. Censoring becomes an
/// observed `dinterval`, in a variable named "x (censored)", for each element of x that the data leave missing.
void settle_bounds(bugs::Program& program);

}  // namespace manychain::dialects
