#include "host/compiler/dialects/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/erase.hpp>

namespace manychain::dialects {
namespace {

/// Both lists have a space on either side of each name, and in `prefixes` a name also stands for longer ones.
struct Group {
  std::string_view names;
  std::string_view prefixes = " ";

  [[nodiscard]] bool has(std::string_view name) const {
    if (names.find(fmt::format(" {} ", name)) != std::string_view::npos) return true;
    for (std::string_view rest = prefixes.substr(1); !rest.empty(); rest.remove_prefix(rest.find(' ') + 1)) {
      if (name.starts_with(rest.substr(0, rest.find(' ')))) return true;
    }
    return false;
  }
};

constexpr auto kSynonyms = std::to_array<std::pair<std::string_view, Alias>>({
    {"gen.gamma", {"dgen.gamma", bugs::kWinbugs}},
    {"dgeom1", {"dgeom", bugs::kWinbugs}},
    {"dlaplace", {"ddexp", bugs::kNimble}},
    {"dwishart", {"dwish", bugs::kNimble}},
    {"dinvwishart", {"dinvwish", bugs::kNimble}},
    {"expit", {"ilogit", bugs::kNimble}},
    {"iprobit", {"phi", bugs::kNimble}},
    {"lgamma", {"loggam", bugs::kNimble}},
    {"lgammafn", {"loggam", bugs::kNimble}},
    {"gammafn", {"gamma", bugs::kNimble}},
    {"lfactorial", {"logfact", bugs::kNimble}},
    {"ftrunc", {"trunc", bugs::kNimble}},
    {"pow_int", {"pow", bugs::kNimble}},
    {"nimC", {"c", bugs::kNimble}},
    {"nimDim", {"dim", bugs::kNimble}},
    {"nimEquals", {"equals", bugs::kNimble}},
    {"nimMatrix", {"matrix", bugs::kNimble}},
    {"nimNumeric", {"numeric", bugs::kNimble}},
    {"nimRep", {"rep", bugs::kNimble}},
    {"nimRound", {"round", bugs::kNimble}},
    {"nimSeq", {"seq", bugs::kNimble}},
    {"nimStep", {"step", bugs::kNimble}},
});

constexpr auto kOwners = std::to_array<std::pair<bugs::Dialects, Group>>({
    {bugs::kWinbugs | bugs::kNimble, {" dflat "}},
    {bugs::kWinbugs,
     {" mv.car cut cumulative density deviance gammap eigen.vals dloglik dgev dgpar dgeom dpois.conv ",
      " car. spatial. replicate. "}},
    {bugs::kNimble,
     {" dhalfflat dinvgamma dinvwish dlkj_corr_cholesky chol solve pmin pmax asRow asCol stick_breaking ", " dcar_ "}},
});

/// nimbleEcology tells by a suffix which parameters are vectors, and here their lengths tell.
std::optional<std::string_view> family_in_ecology(std::string_view name) {
  constexpr auto kFamilies = std::to_array<std::string_view>(
      {"dOcc", "dCJS", "dDynOcc", "dBetaBinom", "dNmixture", "dNmixture_BNB", "dNmixture_BBP", "dNmixture_BBNB"});
  if (name == "dHMM" || name == "dHMMo" || name == "dDHMM" || name == "dDHMMo") return "dHMM";
  const std::size_t mark = name.rfind('_');
  const std::string_view suffix = name.substr(mark + 1);
  if (mark == std::string_view::npos ||
      (suffix != "oneObs" && (suffix.size() > 3 || suffix.find_first_not_of("svm") != std::string_view::npos)))
    return std::nullopt;
  const auto* found = std::ranges::find(kFamilies, boost::erase_first_copy(std::string(name.substr(0, mark)), "AD"));
  return found == kFamilies.end() ? std::nullopt : std::optional(*found);
}

struct Refusal {
  Group group;
  std::string_view reason;
  std::string_view help;
};

constexpr std::string_view kDefineIt = "define it in the model file, as a `function` or a `distribution`";

constexpr auto kRefusals = std::to_array<Refusal>({
    {{" ode piecewise ", " ode. diff. "},
     "a solver of differential equations chooses its steps, so it has no fixed graph to differentiate and compile",
     "write the solution, or a fixed number of Runge-Kutta steps, as a `function`"},
    {{" nimIntegrate integrate ", " "},
     "a method that chooses its steps has no fixed graph to differentiate and compile",
     "use `integral`, or write a quadrature as a `function`"},
    {{" ", " jump. co.selection linear.spline. quadratic.spline. cubic.spline. general.spline. spline.pred. "},
     "reversible jump changes the number of unknowns, which all chains must share",
     "give each term an indicator, as in `in.model[j] ~ dbern(0.5)`, and multiply its coefficient by that"},
    {{" dCRP "},
     "the Chinese restaurant process needs updates that open and close clusters",
     "truncate the process: w[1:K] <- stick_breaking(v[1:(K-1)]) with v[k] ~ dbeta(1, alpha), and z[i] ~ dcat(w[1:K])"},
    {{" dstable dzipf "}, "its density has no closed form", kDefineIt},
    {{" dlike.emp dprior.emp dpolygene dSystem dflex.wish rand.walk stoch.trend spatial.matern eigen svd nimEigen "
      "nimSvd besselK nimSwitch "},
     "manychain does not have it",
     kDefineIt},
});

}  // namespace

std::optional<Alias> find_alias(std::string_view name) {
  for (const auto& [synonym, alias] : kSynonyms) {
    if (synonym == name) return alias;
  }
  if (const std::optional<std::string_view> family = family_in_ecology(name)) return Alias{*family, bugs::kNimble};
  for (const auto& [dialects, group] : kOwners) {
    if (group.has(name)) return Alias{name, dialects};
  }
  return std::nullopt;
}

void check_is_supported(const bugs::Expression& call) {
  for (const auto& [group, reason, help] : kRefusals) {
    if (group.has(call.name))
      text::fail(call.span, fmt::format("`{}` is not supported", call.name), {std::string(reason), std::string(help)});
  }
}

}  // namespace manychain::dialects
