#include "host/compiler/dialects/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace manychain::dialects {
namespace {

using bugs::Evidence;
using Weight = Evidence::Difference::Weight;

/// A sign that fits the dialect, unless another rules that out and all signs fit a different one.
const Evidence::Sign* sign_of(const Evidence& evidence, bugs::Dialects dialect) {
  bugs::Dialects common = bugs::kWinbugs | bugs::kNimble;
  for (const Evidence::Sign& sign : evidence.signs) common &= sign.dialects;
  const auto found = std::ranges::find_if(evidence.signs, [&](const auto& sign) { return sign.dialects & dialect; });
  return found == evidence.signs.end() || (common != 0 && (common & dialect) == 0) ? nullptr : &*found;
}

}  // namespace

void check_reading(const bugs::Program& program, bool files_show_winbugs, std::vector<std::string>& warnings) {
  if (program.dialect != Dialect::kUnstated) return;
  std::set<std::string_view> mentioned;
  for (const auto& [span, dialect, weight, readings] : program.evidence.differences) {
    const std::string help = fmt::format("say which is meant, with --dialect {} or --dialect jags",
                                         dialect == bugs::kWinbugs ? "winbugs" : "nimble");
    const Evidence::Sign* sign = sign_of(program.evidence, dialect);
    if (sign != nullptr && weight != Weight::kSlight) {
      const std::string_view shown = sign->span.text().substr(0, sign->span.text().find_first_of("(\n", 1));
      text::fail(
          span, std::string(readings),
          {fmt::format("`{:.40}` on line {} shows that the model was not written for JAGS", shown, sign->span.line()),
           help});
    }
    const bool is_likely =
        sign != nullptr || weight == Weight::kSuspicious || (dialect == bugs::kWinbugs && files_show_winbugs);
    if (is_likely && mentioned.insert(readings).second)
      warnings.push_back(text::warning(span, fmt::format("{}. It is read as in JAGS; {}", readings, help)));
  }
}

}  // namespace manychain::dialects
