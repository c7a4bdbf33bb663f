#include "host/ir/gradient.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "host/ir/algebra.hpp"
#include "kernels/math/special.hpp"

namespace manychain::ir {
namespace {

/// A member of a call's result, such as one of two tails, counts as a function of the call's arguments.
bool is_member(const Value& value) { return value->arguments.size() == 1 && value[0]->type == Type::kOpaque; }

const std::vector<Value>& inputs(const Value& value) {
  return is_member(value) ? value[0]->arguments : value->arguments;
}

Value with_input(const Value& value, std::size_t i, const Value& input) {
  Node node = *value.get();
  if (is_member(value)) {
    node.arguments[0] = with_input(value[0], i, input);
  } else {
    node.arguments[i] = input;
  }
  return Value(std::move(node));
}

Value central_difference(const Value& value, std::size_t i) {
  const Value& x = inputs(value)[i];
  const bool is_positive = ((is_member(value) ? value[0] : value)->positive_arguments >> i & 1) != 0;
  const Value step = 1e-5 * abs(x) + (is_positive ? 0 : 1e-8);
  const Value slope = (with_input(value, i, x + step) - with_input(value, i, x - step)) / (2 * step);
  return is_positive ? select(step > kernels::kSmallestNormal, slope, 0) : slope;
}

Value partial(const Value& value, std::size_t i) {
  if (value->partial != nullptr) return value->partial(value, i);
  switch (value->op) {
    case Op::kCarry:
      return i == 0 ? 1 : 0;
    case Op::kAdd:
    case Op::kRemainder:
      return 1;
    case Op::kSubtract:
      return i == 0 ? 1 : -1;
    case Op::kNegate:
      return -1;
    case Op::kMultiply:
    case Op::kWeighted:
    case Op::kProduct:
      return value[1 - i];
    case Op::kDivide:
      return 1 / value[1];
    case Op::kSquare:
      return 2 * value[0];
    case Op::kSqrt:
      return 0.5 / value;
    case Op::kExp:
      return value;
    case Op::kExpm1:
      return exp(value[0]);
    case Op::kIlogit:
      return value * difference(1, value);
    case Op::kPhi:
      return exp(-0.5 * square(value[0]) - kernels::kHalfLog2Pi);
    case Op::kAbs:
      return select(value[0] < 0, -1, 1);
    case Op::kListAt:
      return 0;
    default:
      return central_difference(value, i);
  }
}

/// An adjoint of 0, as of a branch that was not taken, wins over a derivative that is infinite or not a number.
Value pulled(const Value& value, std::size_t i, const Value& adjoint) {
  if (value.is(Op::kSelect)) return select(value[0], i == 1 ? adjoint : 0, i == 2 ? adjoint : 0);
  // The square of a divisor can leave the range where the result does not.
  if (value.is(Op::kDivide) && value->partial == nullptr && i == 1)
    return weighted(weighted(adjoint, value), -1 / value[1]);
  return weighted(adjoint, partial(value, i));
}

Value list_effect(const Value& value, std::size_t i, const Value& adjoint, const Value& sink) {
  std::vector<Value> arguments{sink, index(static_cast<int>(i)), adjoint};
  arguments.insert(arguments.end(), value->arguments.begin(), value->arguments.end());
  return call(Type::kOpaque, value->format.substr(0, value->format.find('(')) + "_pull", std::move(arguments));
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
      for (std::size_t i = 0; i < inputs(value).size(); ++i) {
        const Value& input = inputs(value)[i];
        if (!how_.varies(input)) continue;
        if (input->type == Type::kList) result.effects.push_back(list_effect(value, i, adjoint, how_.sink));
        if (input->type == Type::kReal) add(input, pulled(value, i, adjoint));
      }
    }
    return result;
  }

 private:
  void visit(const Value& value) {
    if (value->type != Type::kReal || !how_.varies(value) || !seen_.insert(value.get()).second) return;
    if (!how_.is_leaf(value)) {
      if (value->partial == no_derivative) return;
      for (const Value& input : inputs(value)) visit(input);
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
