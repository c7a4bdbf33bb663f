#include "host/compiler/ir/gradient.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "host/compiler/ir/algebra.hpp"
#include "host/compiler/ir/derivatives.hpp"

namespace manychain::ir {
namespace {

/// An adjoint of 0, as of a branch that was not taken, wins over a derivative that is infinite or not a number.
Value adjoint_of_input(const Value& value, std::size_t i, const Value& adjoint) {
  if (value.is(Op::kSelect)) return select(value[0], i == 1 ? adjoint : 0, i == 2 ? adjoint : 0);
  // The square of a divisor can leave the range where the result does not.
  if (value.is(Primitive::divide) && i == 1) return weighted(weighted(adjoint, value), -1 / value[1]);
  return weighted(adjoint, partial(value, i));
}

Value list_effect(const Value& value, std::size_t i, const Value& adjoint, const Value& sink) {
  std::vector<Value> arguments{sink, index(static_cast<int>(i)), adjoint};
  arguments.insert(arguments.end(), value->arguments.begin(), value->arguments.end());
  return call(row_of(value->callee.primitive).derivative, std::move(arguments));
}

class Reverser {
 public:
  explicit Reverser(const Differentiation& how) : how_(how) {}

  Reversal run(const std::vector<Adjoint>& seeds) {
    for (const Adjoint& seed : seeds) {
      visit(seed.of);
      add(seed.of, seed.amount);
    }
    Reversal result;
    std::ranges::reverse(order_);
    for (const Value& value : order_) {
      const Value adjoint = adjoints_[value.get()];
      if (adjoint.is(0.0)) continue;
      if (how_.is_leaf(value)) {
        result.leaves.push_back({value, adjoint});
        continue;
      }
      for (std::size_t i = 0; i < inputs_of(value).size(); ++i) {
        const Value& input = inputs_of(value)[i];
        if (!how_.varies(input)) continue;
        if (input->type == Type::kList && row_of(value->callee.primitive).derivative != Primitive::kNone)
          result.effects.push_back(list_effect(value, i, adjoint, how_.sink));
        if (input->type == Type::kReal) add(input, adjoint_of_input(value, i, adjoint));
      }
    }
    return result;
  }

 private:
  void visit(const Value& value) {
    if (value->type != Type::kReal || !how_.varies(value) || !seen_.insert(value.get()).second) return;
    if (!how_.is_leaf(value)) {
      if (!has_derivatives(value)) return;
      for (const Value& input : inputs_of(value)) visit(input);
    }
    order_.push_back(value);
  }

  void add(const Value& value, const Value& amount) { adjoints_[value.get()] = adjoints_[value.get()] + amount; }

  const Differentiation& how_;
  std::unordered_set<const Node*> seen_;
  std::vector<Value> order_;  // inputs first
  std::unordered_map<const Node*, Value> adjoints_;
};

}  // namespace

Reversal reverse(const std::vector<Adjoint>& seeds, const Differentiation& how) { return Reverser(how).run(seeds); }

}  // namespace manychain::ir
