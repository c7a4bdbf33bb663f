#include "host/compiler/graph/tricks.hpp"

#include <fmt/format.h>

#include "host/compiler/graph/arithmetic.hpp"
#include "kernels/math/functions.hpp"

namespace manychain::graph {
namespace {

/// exp(logarithm) * rest, where the rest is whatever might be negative.
struct Split {
  Scalar logarithm = Scalar::literal(0);
  Scalar rest = Scalar::literal(1);
  bool is_worth_it = false;
};

class FactorSplitter {
 public:
  explicit FactorSplitter(Evaluator& evaluator)
      : work_(evaluator.workspace()), math_(work_.forms, evaluator.origin()) {}

  Split split(Scalar x, int depth = 0) {
    constexpr int kDeepest = 12;
    const std::optional<FormBuilder::Call> call =
        depth < kDeepest && --visits_left_ > 0 ? work_.forms.open(x, math_.origin()) : std::nullopt;
    if (const std::optional<Split> parts = call ? split(*call, depth + 1) : std::nullopt) return *parts;
    return work_.forms.bounds(x).lower >= 0 ? Split{math_.call("log", {x})} : Split{.rest = x};
  }

 private:
  static constexpr int kVisitsPerFactor = 64;

  std::optional<Split> split(const FormBuilder::Call& call, int depth) {
    const std::string_view name = call.function->name;
    const auto& arguments = call.arguments;
    if (name == "exp") return Split{.logarithm = arguments[0], .is_worth_it = true};
    if (name.starts_with('d')) {
      if (const catalog::Function* own = catalog::find_function(fmt::format("logdensity.{}", name.substr(1))))
        return Split{
            .logarithm = math_.call(own->name, {arguments.begin(), arguments.begin() + std::ssize(own->parameters)}),
            .is_worth_it = true};
    }
    if (name == "prod") return split_product(arguments[0].id, depth);
    if (name != "*" && name != "/" && name != "pow") return std::nullopt;
    const Split a = split(arguments[0], depth);
    if (name == "pow") {
      const Scalar rest = a.rest.is(1) ? a.rest : math_.call("pow", {a.rest, arguments[1]});
      return Split{math_.multiply(arguments[1], a.logarithm), rest, a.is_worth_it};
    }
    const Split b = split(arguments[1], depth);
    const bool is_worth_it = a.is_worth_it || b.is_worth_it;
    if (name == "/") return Split{math_.subtract(a.logarithm, b.logarithm), math_.divide(a.rest, b.rest), is_worth_it};
    return Split{math_.add(a.logarithm, b.logarithm), math_.multiply(a.rest, b.rest), is_worth_it};
  }

  Split split_product(Vertex list, int depth) {
    const auto [entry, is_new] = work_.split_products.try_emplace(list);
    auto& [logarithm, rest] = entry->second;
    if (is_new) {
      const int visits_left = visits_left_;
      Scalars logarithms;
      Scalars rests;
      for (const Scalar& factor : work_.forms.elements(list)) {
        visits_left_ = kVisitsPerFactor;
        const Split parts = split(factor, depth);
        logarithms.push_back(parts.logarithm);
        if (!parts.rest.is(1)) rests.push_back(parts.rest);
      }
      visits_left_ = visits_left;
      logarithm = math_.keep(math_.sum(logarithms));
      rest = rests.empty() ? Scalar::literal(1) : math_.keep(math_.call("prod", {math_.list(rests)}));
    }
    return {logarithm, rest, true};
  }

  Workspace& work_;
  Arithmetic math_;
  int visits_left_ = kVisitsPerFactor;
};

}  // namespace

std::optional<Scalar> log_of_likelihood(Evaluator& evaluator, Scalar p) {
  const Split parts = FactorSplitter(evaluator).split(p);
  if (!parts.is_worth_it) return std::nullopt;
  Arithmetic math(evaluator.workspace().forms, evaluator.origin());
  const Scalar logarithm = math.add(math.call("log", {parts.rest}), parts.logarithm);
  return math.add(logarithm,
                  math.call(catalog::kNanUnless, {math.call("<=", {logarithm, Scalar::literal(kernels::kRoundOff)})}));
}

}  // namespace manychain::graph
