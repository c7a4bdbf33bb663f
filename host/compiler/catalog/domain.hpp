// The two ways in which the host calls a formula from kernels/: on numbers, and on symbolic values.
#pragma once

#include <span>
#include <utility>

#include "host/compiler/ir/algebra.hpp"

namespace manychain::catalog {

struct NumberList {
  using Element = double;

  std::span<const double> values;

  [[nodiscard]] int size() const { return static_cast<int>(values.size()); }
  double operator[](int i) const { return values[i]; }
  [[nodiscard]] double gather(double position) const { return values[static_cast<int>(position)]; }
};

/// Takes the place of the kernels' template, through argument-dependent lookup.
[[nodiscard]] double list_ranked(const NumberList& list, double rank);

struct Numeric {
  using Real = double;

  /// A scalar or a list.
  struct Argument {
    double scalar = 0;
    NumberList list = {};
  };

  static double scalar(const Argument& argument) { return argument.scalar; }
  static NumberList list(const Argument& argument) { return argument.list; }
};

struct Symbolic {
  using Real = ir::Value;
  using Argument = ir::Value;

  static Real scalar(const Argument& argument) { return argument; }
  static Real list(const Argument& argument) { return argument; }
};

template <class Domain>
using Arguments = std::span<const typename Domain::Argument>;

enum class Takes { kScalar, kList };

/// Calls `formula` with each argument as a scalar or a list, as `Kinds` says.
template <class Domain, Takes... Kinds, class Formula>
auto unpack(Arguments<Domain> arguments, const Formula& formula) {
  [[maybe_unused]] const auto pick = [&]<Takes Kind>(std::size_t i) {
    if constexpr (Kind == Takes::kList) {
      return Domain::list(arguments[i]);
    } else {
      return Domain::scalar(arguments[i]);
    }
  };
  const auto apply = [&]<std::size_t... I>(std::index_sequence<I...>) {
    return formula(pick.template operator()<Kinds>(I)...);
  };
  return apply(std::make_index_sequence<sizeof...(Kinds)>());
}

/// One thing for each domain.
template <template <class> class Thing>
struct PerDomain {
  Thing<Numeric> numeric;
  Thing<Symbolic> symbolic;

  const Thing<Numeric>& operator[](Numeric /*domain*/) const { return numeric; }
  const Thing<Symbolic>& operator[](Symbolic /*domain*/) const { return symbolic; }
};

}  // namespace manychain::catalog
