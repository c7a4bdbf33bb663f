// The functions as docs/language.md defines them, in wide arithmetic.
#pragma once

#include <string_view>

#include "tests/direct/wide.hpp"

namespace manychain::test {

/// The elements of a list stand in its place among the arguments. Quantiles are missing, apart from probit.
[[nodiscard]] Wide wide_call(std::string_view function, const Wides& arguments);

}  // namespace manychain::test
