#pragma once

#include "host/compiler/bugs/syntax.hpp"
#include "host/text/arrays.hpp"

namespace manychain::dialects {

/// Gives each I(,) and C(,) of the model block the meaning that it has in the program's dialect. Censoring becomes an
/// observed `dinterval`, in a variable named "x (censored)", for each element of x that the data leave missing.
void settle_bounds(bugs::Program& program);

/// Makes the censoring of a variable that other observations depend on a part of the prior.
void mark_censored_parameters(bugs::Program& program, const data::Arrays& data);

}  // namespace manychain::dialects
