#include "host/compiler/propriety/refusals.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace manychain::propriety {
namespace {

using graph::Graph;

/// The only flat parts of a multivariate node are those of an intrinsic CAR.
bool is_level_of_map(const Graph& graph, Vertex node) { return is_flat(graph, node) && graph.form(node).part; }

std::string with_line(const Graph& graph, Vertex node) {
  return fmt::format("{} (line {})", name_in_message(graph, node), graph.relation(node).span.line());
}

}  // namespace

std::string name_in_message(const Graph& graph, Vertex node) {
  if (std::ranges::any_of(graph.contrasts,
                          [&](const auto& walk) { return !walk.trend.empty() && walk.unknowns[0] == node; }))
    return fmt::format("the trend of `{}`", graph.relation(node).target.span.text());
  return fmt::format("{}`{}`", is_level_of_map(graph, node) ? "the level of the map around " : "", graph.name(node));
}

void refuse(const Graph& graph, const Predictors& predictors, const OpenDirection& open, const std::string& where) {
  const Vertex first = predictors.nodes[open.steps[0].column];
  const bool is_one = open.steps.size() == 1;
  std::vector<std::string> names;
  names.reserve(open.steps.size());
  for (const Slope& step : open.steps) names.push_back(name_in_message(graph, predictors.nodes[step.column]));
  const std::string start = fmt::format("the posterior is improper, because {} {}", text::listed(names),
                                        is_one ? "has a flat prior" : "have flat priors");
  const auto moved = std::ranges::find_if(
      open.moved, [&](std::size_t row) { return predictors.rows[row].kind != Predictor::Kind::kBound; });
  if (moved != open.moved.end()) {
    text::fail(graph.relation(first).span,
               fmt::format("{} and can go to infinity {}without the likelihood falling to 0", start,
                           is_one ? "" : "together "),
               {.note = fmt::format(
                    "{}the density of {} levels off that way, as under separation or with counts that are all 0", where,
                    with_line(graph, predictors.rows[*moved].reader)),
                .help = fmt::format("give {} a proper prior, such as dnorm(0, 0.1)", is_one ? "it" : "them")});
  }
  if (is_one) {
    text::fail(graph.relation(first).span, start + " and does not change the likelihood",
               {.note = where + "it cancels, no datum selects it, or its covariate is 0 throughout",
                .help = "give it a proper prior, or remove it"});
  }
  const bool has_map = std::ranges::any_of(
      open.steps, [&](const Slope& step) { return is_level_of_map(graph, predictors.nodes[step.column]); });
  text::fail(graph.relation(first).span, start + " and can change together without changing the likelihood",
             {.note = where + "their linear predictor has deficient rank",
              .help = has_map ? "drop the intercept or make the map sum to 0, and give each of its components data"
                              : "fix one of them at 0, drop a collinear covariate, or give them proper priors"});
}

void refuse(const Graph& graph, const OpenRay& open, const std::string& where) {
  std::string note =
      "the likelihood levels off there or falls too slowly, as it does where a scale tends to 0 or a "
      "precision to infinity";
  if (open.partner != graph::kNone)
    note = fmt::format("the likelihood levels off as it goes there together with {}", with_line(graph, open.partner));
  if (open.cause == OpenRay::Cause::kTooFew)
    note = fmt::format("too few nodes like {} have this scale to bound it", with_line(graph, open.child));
  if (open.cause == OpenRay::Cause::kExactFit) {
    note =
        fmt::format("other unknowns can match {} and the other data of this scale exactly, so these allow a scale of 0",
                    with_line(graph, open.child));
  }
  text::fail(graph.relation(open.node).span,
             fmt::format("the posterior is improper, because {} has a flat prior and the data leave it infinite mass "
                         "towards {}infinity",
                         name_in_message(graph, open.node), open.rises ? "" : "minus "),
             {.note = where + note,
              .help = "give it a proper prior, such as dunif(0, 100) or dt(0, 1, 3) T(0, ) on a standard deviation"});
}

}  // namespace manychain::propriety
