#include "host/codegen/work.hpp"

#include <array>
#include <string_view>

namespace manychain::codegen {

int work_of(const ir::Value& value) {
  // The first of these that occurs in the operation's code counts.
  constexpr auto kCosts = std::to_array<std::pair<std::string_view, int>>({
      {"log_choose(", 130}, {"log_or(", 3},       {"complement_", 4},     {"draw_truncated", 2500}, {"draw_beta", 1200},
      {"draw_", 600},       {"slice", 600},       {"metropolis", 400},    {"enumerate", 120},       {"c.normal", 110},
      {"tails(", 2000},     {"noncentral", 4000}, {"phi(", 400},          {"probit(", 900},         {"gamma", 130},
      {"list_", 2},         {"pow(", 90},         {"logistic_tail(", 90}, {"ilogit(", 40},          {"exp", 28},
      {"log", 40},          {"sqrt(", 30},        {"inverse_root(", 12},  {"{} / {}", 20},          {"share(", 24},
      {"quotient(", 24},    {".add(", 3},         {"select(", 2},         {"weighted(", 2},         {"product(", 3},
  });
  for (const auto& [code, cost] : kCosts) {
    if (value->format.find(code) != std::string::npos) return cost;
  }
  return value->type == ir::Type::kOpaque ? 0 : 1;
}

}  // namespace manychain::codegen
