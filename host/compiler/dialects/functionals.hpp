#pragma once

#include "host/compiler/bugs/syntax.hpp"

namespace manychain::dialects {

/// Removes each `F(x) <- e` of OpenBUGS, and makes the calls of `integral` and `solution` that name it into calls of
/// new definitions. Throws InputError for a call that names none.
void define_functionals(bugs::Program& program);

}  // namespace manychain::dialects
