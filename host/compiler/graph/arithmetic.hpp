#pragma once

#include "host/compiler/catalog/arithmetic.hpp"
#include "host/compiler/graph/form_builder.hpp"

namespace manychain::graph {

/// Gives a catalog::Arithmetic a graph to add to. The formulas made here are few, whatever the data, and are never
/// inlined.
template <class Base>
class InGraph : public Base {
 public:
  InGraph(FormBuilder& forms, const Origin& origin)
      : forms_(forms), origin_{origin.relation, origin.loops, true, false} {}

  [[nodiscard]] Scalar keep(Scalar value) final { return forms_.store(value, origin_); }
  [[nodiscard]] Scalar list(std::span<const Scalar> elements) final { return forms_.list(elements, origin_); }

  [[nodiscard]] FormBuilder& forms() const { return forms_; }
  [[nodiscard]] const Origin& origin() const { return origin_; }

 protected:
  [[nodiscard]] Scalar apply(const catalog::Function& function, std::span<const Scalar> arguments) final {
    return forms_.call(function, arguments, origin_);
  }

  FormBuilder& forms_;
  Origin origin_;
};

using Arithmetic = InGraph<catalog::Arithmetic>;

}  // namespace manychain::graph
