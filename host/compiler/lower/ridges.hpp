#pragma once

#include "host/compiler/lower/target.hpp"

namespace manychain::lower {

/// A slice update along the line on which each member's coordinate moves by its power. It stores the members itself,
/// in loops, since their number follows the data.
void move_along_ridge(ir::Writer& writer, const Target& target);

}  // namespace manychain::lower
