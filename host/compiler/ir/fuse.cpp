#include <optional>
#include <unordered_map>
#include <utility>

#include "host/compiler/ir/listing.hpp"

namespace manychain::ir {
namespace {

class Fuser {
 public:
  explicit Fuser(const Routine& routine) : uses_(routine.variables.size()) {
    for_each_step(routine.body, [&](const Step& step) {
      for (const VariableId operand : step.operands) ++uses_[operand];
    });
  }

  /// A product stays in its own block, so that none moves into a loop.
  void fuse(Steps& steps) {
    Products products;
    for (Step& step : steps) {
      for (Steps& block : step.blocks) fuse(block);
      const Primitive primitive = step.callee.primitive;
      if ((primitive == Primitive::multiply || primitive == Primitive::square) && uses_[step.results[0]] == 1)
        products[step.results[0]] = &step;
      if (primitive == Primitive::add || primitive == Primitive::subtract) fuse_sum(step, products);
      if (!step.adds_to_total()) continue;
      if (const auto factors = take(step.operands[1], products))
        step.operands = {step.operands[0], factors->first, factors->second};
    }
    std::erase_if(steps, [](const Step& step) { return step.kind == Step::Kind::kCall && step.callee == Callee{}; });
  }

 private:
  using Products = std::unordered_map<VariableId, Step*>;

  static std::optional<std::pair<VariableId, VariableId>> take(VariableId value, const Products& products) {
    const auto found = products.find(value);
    if (found == products.end()) return std::nullopt;
    found->second->callee = {};
    return std::pair(found->second->operands.front(), found->second->operands.back());
  }

  static void fuse_sum(Step& step, const Products& products) {
    for (const std::size_t side : {1, 0}) {
      const auto factors = take(step.operands[side], products);
      if (!factors) continue;
      step.operands = {factors->first, factors->second, step.operands[1 - side]};
      if (step.callee == Primitive::add) {
        step.callee = Primitive::multiply_add;
      } else {
        step.callee = side == 0 ? Primitive::multiply_subtract : Primitive::subtract_product;
      }
      return;
    }
  }

  std::vector<int> uses_;  // by variable
};

}  // namespace

Listing fuse_products(Listing listing) {
  for (Routine& routine : listing.routines) Fuser(routine).fuse(routine.body);
  return listing;
}

}  // namespace manychain::ir
