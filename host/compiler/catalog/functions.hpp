// The functions and operators that a model may call.
#pragma once

#include <string_view>
#include <vector>

#include "host/compiler/catalog/domain.hpp"

namespace manychain::catalog {

/// How a call on arrays becomes calls of the formula.
enum class Usage {
  kElementwise,  // on each element, with scalars repeated
  kWhole,        // once, on the arguments as they are
  kVariadic,     // on each argument as a list; `combine` joins the results
  kPerPosition,  // on the one argument as a list and each position in it
  kTriangle,     // on a list, with a result for each element; see kernels/math/triangles.hpp
  kCell,         // never: its node is one of those results
};

/// How the result depends on the arguments, for finding conjugate paths.
enum class Linearity {
  kNone,
  kSum,        // of all arguments, with any signs
  kListSum,    // a weighted sum of a list's elements; at most one list may depend on the node
  kProduct,    // at most one factor may depend on the node
  kQuotient,   // the divisor may not
  kChoice,     // the first argument, which may not, picks one of the others
  kSelection,  // the second argument, which may not, picks an element of the first
};

template <class Domain>
using Formula = typename Domain::Real (*)(Arguments<Domain>);

/// What stands in for the formula of a function of a triangle.
struct TriangleKernel {
  void (*numeric)(const NumberList& in, double* out) = nullptr;
  ir::Primitive primitive = ir::Primitive::kNone;
  ir::Primitive adjoint = ir::Primitive::kNone;
};

struct Function {
  std::string_view name;
  Usage usage;
  std::vector<Takes> parameters;
  PerDomain<Formula> formula;
  Linearity linearity = Linearity::kNone;
  std::string_view combine;
  TriangleKernel triangle = {};
};

/// `list[position]`, which a stochastic index becomes. A model cannot spell its name.
constexpr std::string_view kSelectElement = "[]";
/// The logarithm of the sum of a list of weights, or NaN if `dcat` does not allow them.
constexpr std::string_view kLogTotal = "(log total)";
/// 0 where its argument is true, and otherwise NaN.
constexpr std::string_view kNanUnless = "(nan unless)";
/// -precision residual^2 / 2, for a precision of either sign. A Gaussian field takes it for a normal density.
constexpr std::string_view kQuadratic = "(quadratic)";

/// The logarithm of x (x + 1) ... (x + n - 1).
constexpr std::string_view kLogRising = "(log rising)";

/// The functions of kernels/math/squares.hpp and matrix_exponential.hpp, which count as those of triangles.
constexpr std::string_view kInvertSquare = "(invert square)";
constexpr std::string_view kDiagonalise = "(diagonalise)";
constexpr std::string_view kExponentiate = "(exponentiate)";

/// A further result of the function of a triangle that its argument calls.
constexpr std::string_view kCell = "(cell)";

/// Whether it is a comparison or a logical operator, which gives 0 or 1 wherever it gives a number.
[[nodiscard]] bool gives_truth_value(const Function& function);

[[nodiscard]] const std::vector<Function>& functions();
/// Null if there is none.
[[nodiscard]] const Function* find_function(std::string_view name);

}  // namespace manychain::catalog
