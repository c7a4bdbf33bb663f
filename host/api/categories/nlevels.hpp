// The function `nlevels`, which counts the levels of a factor.
#pragma once

#include "host/api/categories/coding.hpp"

namespace manychain::categories {

/// The name of the datum that stands for `nlevels(factor)`.
[[nodiscard]] std::string name_of_count(std::string_view factor);

/// Turns each call into a datum, so that the data's digest has the count and the generated code has not. A model's
/// own function of that name stays. Throws InputError if the argument is no factor.
void replace_nlevels(bugs::Program& program, data::Arrays& data, const StatedLevels& stated);

}  // namespace manychain::categories
