// Flips, ridges, exchanges, shifts and ties keep exact draws exact, and are planned where single nodes would stick.
#include "tests/sampling/moves.hpp"

namespace manychain::test::extra_moves {
namespace {

using plan::Method;

struct MoveCase {
  std::string name;
  Method method;
  JointModel model;
  std::vector<std::string> moving;  // unknowns that the move must change in many chains
  std::string lost = "y";           // the fault leaves out the density of this node
};

double logistic_noise(Dice& dice) {
  const double u = dice.uniform(0, 1);
  return std::log(u / (1 - u));
}

/// Its likelihood is not normal, so the fits are not exact.
MoveCase selection() {
  return {"FlipsAndSwaps",
          Method::kFlip,
          {"a ~ dnorm(0, 1)  for (k in 1:3) { z[k] ~ dbern(0.4)  b[k] ~ dnorm(5, 0.0025)  e[k] <- z[k] * b[k] }"
           "for (i in 1:3) { y[i] ~ dlogis(a + inprod(x[i, ], e) / 10, 1)  w[i] ~ dbern(0.5 + 0 * y[i]) }",
           {"z[1]", "z[2]", "z[3]", "b[1]", "b[2]", "b[3]", "a", "y[1]", "y[2]", "y[3]"},
           [](Dice& dice) {
             Joint point(10);
             for (int k = 0; k < 3; ++k) {
               point[k] = dice.binomial(0.4, 1);
               point[3 + k] = dice.normal(5, 20);
             }
             point[6] = dice.normal(0, 1);
             for (int i = 0; i < 3; ++i) {
               point[7 + i] = point[6] + logistic_noise(dice);
               for (int k = 0; k < 3; ++k) point[7 + i] += (i == k ? 2 : 1) * point[k] * point[3 + k] / 10;
             }
             return point;
           },
           "w <- c(1, 1, 1)\nx <- structure(c(2, 1, 1, 1, 2, 1, 1, 1, 2), .Dim = c(3, 3))"},
          {"z[1]", "z[2]", "z[3]", "b[1]", "a"},
          "y[1]"};
}

MoveCase model_choice() {
  return {"FlipsAmongBoundedSlabs",
          Method::kFlip,
          {"m ~ dcat(c(1, 2, 1))  g ~ dgamma(1, 0.01)  u ~ dunif(-100, 100)"
           "y ~ dnorm(ifelse(m == 1, g, ifelse(m == 2, u, 0)) / 50, 1)",
           {"m", "g", "u", "y"},
           [](Dice& dice) {
             const double m = 1 + dice.binomial(0.5, 2);
             const double g = dice.gamma(1, 0.01);
             const double u = dice.uniform(-100, 100);
             return Joint{m, g, u, dice.normal((m == 1 ? g : m == 2 ? u : 0) / 50, 1)};
           }},
          {"m", "g", "u"}};
}

MoveCase spike() {
  return {"FlipsBetweenSpikeAndSlab",
          Method::kFlip,
          {"z ~ dbern(0.3)  b ~ dnorm(0, ifelse(z, 1, 1e6))  y ~ dnorm(b, 4)",
           {"z", "b", "y"},
           [](Dice& dice) {
             const double z = dice.binomial(0.3, 1);
             const double b = dice.normal(0, z == 1 ? 1 : 1e-3);
             return Joint{z, b, dice.normal(b, 0.5)};
           }},
          {"z", "b"}};
}

/// It has every kind of coordinate. The datum says only that the counts are large.
MoveCase descendants() {
  return {"RidgesOfDescendants",
          Method::kRidge,
          {"g ~ dgamma(10, 0.1)  a ~ dnorm(0, 9)  u ~ dunif(0.2, 0.8)  b ~ dnorm(0, 1)  r ~ dbeta(3, 2)"
           "s ~ dbeta(2, 4)"
           "n ~ dpois(g * exp(a))  m ~ dbin(u * ilogit(b), n)  k ~ dbin(r * (1 - s), m)  large ~ dnorm(0 * k, 1e-4)",
           {"g", "a", "u", "b", "r", "s", "n", "m", "k"},
           [](Dice& dice) {
             Joint x{dice.gamma(10, 0.1), dice.normal(0, 1.0 / 3), dice.uniform(0.2, 0.8),
                     dice.normal(0, 1),   dice.beta(3, 2),         dice.beta(2, 4)};
             x.push_back(dice.poisson(x[0] * std::exp(x[1])));
             x.push_back(dice.binomial(x[2] / (1 + std::exp(-x[3])), x[6]));
             x.push_back(dice.binomial(x[4] * (1 - x[5]), x[7]));
             return x;
           },
           "large <- 100"},
          {"g", "a", "u", "b", "r", "s", "n", "m", "k"},
          "r"};
}

/// Given the rates, the datum is binomial in their product, and so is the rest of the hidden count.
MoveCase thinning() {
  return {"RidgesThroughData",
          Method::kRidge,
          {"p ~ dunif(0.3, 0.7)  r ~ dbeta(2, 6)  n ~ dbin(r, 1000)  y ~ dbin(p, n)",
           {"p", "r", "n"},
           [](Dice& dice) {
             for (;;) {
               const double p = dice.uniform(0.3, 0.7);
               const double r = dice.beta(2, 6);
               if (std::log(dice.uniform(0, 1)) < 100 * std::log(p * r / 0.1) + 900 * std::log((1 - p * r) / 0.9))
                 return Joint{p, r, 100 + dice.binomial(r * (1 - p) / (1 - p * r), 900)};
             }
           },
           "y <- 100"},
          {"p", "r", "n"},
          "r"};
}

MoveCase survivors_and_recruits() {
  return {"ExchangesOfSummands",
          Method::kExchange,
          {"n ~ dpois(6)  s ~ dbin(0.6, n)  r ~ dpois(0.5 * n + 0.1)  g ~ dpois(2)  x ~ dnorm(r, 1)"
           "y ~ dnorm(s + r + g - x, 100)",
           {"n", "s", "r", "g", "x", "y"},
           [](Dice& dice) {
             const double n = dice.poisson(6);
             Joint x{n, dice.binomial(0.6, n), dice.poisson(0.5 * n + 0.1), dice.poisson(2)};
             x.push_back(dice.normal(x[2], 1));
             x.push_back(dice.normal(x[1] + x[2] + x[3] - x[4], 0.1));
             return x;
           }},
          {"s", "r", "g"},
          "x"};
}

/// The last count is what the others leave of the total, and so stays.
MoveCase counts_with_unknown_total() {
  return {"ShiftsOfCountsWithTheirTotal",
          Method::kShift,
          {"n ~ dpois(8)  k ~ dmulti(c(2, 3, 5), n)  x ~ dnorm(k[1], 1)  y ~ dnorm(k[3] + x, 1)",
           {"n", "k[1]", "k[2]", "x", "y"},
           [](Dice& dice) {
             const double first = dice.poisson(1.6);
             const double second = dice.poisson(2.4);
             const double last = dice.poisson(4);
             const double x = dice.normal(first, 1);
             return Joint{first + second + last, first, second, x, dice.normal(last + x, 1)};
           }},
          {"n", "k[1]", "k[2]"},
          "x"};
}

/// Two gates, of which one reads the other through a table, and a tie that is not quite certain.
MoveCase small_network() {
  return {"TiesOfASmallNetwork",
          Method::kTied,
          {"a ~ dbern(0.3)  b ~ dcat(c(2, 1, 1))  g ~ dbern(max(a, b == 3))  h ~ dcat(t[g + 1, ])"
           "c ~ dbern(ifelse(h == 1, 0.9999, 0.0001))  y ~ dnorm(c + b / 2, 1)",
           {"a", "b", "g", "h", "c", "y"},
           [](Dice& dice) {
             const double a = dice.binomial(0.3, 1);
             const double b = 1 + dice.binomial(0.5, 1) * (1 + dice.binomial(0.5, 1));
             const double g = a == 1 || b == 3 ? 1 : 0;
             const double c = dice.binomial(g == 1 ? 0.9999 : 0.0001, 1);
             return Joint{a, b, g, g == 1 ? 1.0 : 3.0, c, dice.normal(c + b / 2, 1)};
           },
           "t <- structure(c(0, 1, 0, 0, 1, 0), .Dim = c(2, 3))"},
          {"a", "b", "g", "h", "c"}};
}

/// Six free nodes have an odd sum, which no single one can keep.
MoveCase large_network() {
  return {"TiesOfALargeNetwork",
          Method::kTied,
          {"for (i in 1:6) { z[i] ~ dbern(i / 8) }  for (j in 1:2) { g[j] ~ dbern(z[3 * j - 2] != (z[3 * j - 1] != z[3 "
           "* j])) }"
           "odd ~ dbern(g[1] != g[2])  y ~ dnorm(g[1] + z[6], 1)",
           {"z[1]", "z[2]", "z[3]", "z[4]", "z[5]", "z[6]", "g[1]", "g[2]", "y"},
           [](Dice& dice) {
             for (;;) {
               Joint x;
               for (int i = 1; i <= 6; ++i) x.push_back(dice.binomial(i / 8.0, 1));
               for (const int j : {0, 3}) x.push_back(std::fmod(x[j] + x[j + 1] + x[j + 2], 2));
               x.push_back(dice.normal(x[6] + x[5], 1));
               if (x[6] != x[7]) return x;
             }
           },
           "odd <- 1"},
          {"z[1]", "z[3]", "z[6]", "g[1]"}};
}

/// The gate has no value where x is negative, which rules that out.
MoveCase thresholds() {
  return {"SlicesOfTheInputsOfGates",
          Method::kTiedSlice,
          {"x ~ dnorm(1, 1)  n ~ dpois(2)  g ~ dbern(step(log(x) + n - 2))  y ~ dnorm(2 * g, 1)",
           {"x", "n", "g", "y"},
           [](Dice& dice) {
             double x = -1;
             while (x < 0) x = dice.normal(1, 1);
             const double n = dice.poisson(2);
             const double g = std::log(x) + n >= 2 ? 1 : 0;
             return Joint{x, n, g, dice.normal(2 * g, 1)};
           }},
          {"x", "n", "g"}};
}

const std::vector<MoveCase>& move_cases() {
  static const std::vector<MoveCase> cases{selection(),
                                           model_choice(),
                                           spike(),
                                           descendants(),
                                           thinning(),
                                           small_network(),
                                           large_network(),
                                           thresholds(),
                                           survivors_and_recruits(),
                                           counts_with_unknown_total()};
  return cases;
}

/// Without the unknowns that are linear in earlier ones, which would leave residuals of round-off.
std::vector<Joint> without_copies(std::vector<Joint> points, const JointModel& model) {
  for (const char* copy : {"g[2]", "c", "h"}) {
    const auto found = std::ranges::find(model.unknowns, copy);
    if (found == model.unknowns.end()) continue;
    for (Joint& point : points) point.erase(point.begin() + (found - model.unknowns.begin()));
  }
  return points;
}

using ExtraMoveTest = testing::TestWithParam<std::tuple<std::size_t, std::string>>;
INSTANTIATE_TEST_SUITE_P(Moves, ExtraMoveTest,
                         testing::Combine(testing::Range<std::size_t>(0, move_cases().size()),
                                          testing::Values("scalar", "cuda")),
                         [](const auto& each) {
                           return move_cases()[std::get<0>(each.param)].name + "_" + std::get<1>(each.param);
                         });

TEST_P(ExtraMoveTest, KeepsTheJointDistributionAndCatchesAFault) {
  constexpr int kChains = 1 << 14;
  constexpr int kSweeps = 16;
  const MoveCase& given = move_cases()[std::get<0>(GetParam())];
  const OpenedDevice opened = open_quickly(std::get<1>(GetParam()));
  if (!opened.device) GTEST_SKIP() << opened.why_not;
  const auto is_tested = [&](const plan::Group& group) { return group.method == given.method; };
  Moves moves(given.model, is_tested, kChains);
  const std::vector<Joint> fresh = without_copies(moves.fresh, given.model);

  const std::vector<Joint> after = moves.points_of(moves.run(opened.device, kSweeps));
  EXPECT_LT(worst_z(without_copies(after, given.model), fresh), largest_joint_z(fresh[0].size()));
  for (const std::string& name : given.moving) {
    const std::vector<std::string>& names = given.model.unknowns;
    EXPECT_GT(moves.moved(after, std::ranges::find(names, name) - names.begin()), 0.1) << name;
  }

  const int lost = moves.problem.graph.nodes[vertex_named(moves.problem.graph, given.lost)].form;
  for (plan::Group& group : moves.compiled.plan.groups) {
    if (is_tested(group))
      std::erase_if(group.factors, [&](const plan::FactorClass& each) { return each.form == lost; });
  }
  moves.lower_plan(is_tested);
  EXPECT_GT(worst_z(without_copies(moves.points_of(moves.run(opened.device, kSweeps)), given.model), fresh),
            largest_joint_z(fresh[0].size()));
}

/// A flip, a ridge and a tie, each twice over, so that a team shares the targets.
Moves three_kinds(int chains) {
  const JointModel model{
      "for (i in 1:2) { z[i] ~ dbern(0.5)  b[i] ~ dnorm(0, 1e-4)  x[i] ~ dpois(exp(z[i] * b[i]))"
      "r[i] ~ dbeta(2, 2)  n[i] ~ dbin(r[i], 1000)  y[i] ~ dnorm(n[i], 1e-4)"
      "s[i] ~ dbern(0.5)  g[i] ~ dbern(1 - s[i])  w[i] ~ dnorm(g[i], 1) }",
      {"z[1]", "z[2]", "b[1]", "b[2]", "r[1]", "r[2]", "n[1]", "n[2]", "s[1]", "s[2]", "g[1]", "g[2]"},
      [](Dice& dice) { return Joint{0, 1, dice.normal(0, 100), 1, 0.4, 0.5, 400, 500, 0, 1, 1, 0}; },
      "x <- c(6, 7)\ny <- c(300, 600)\nw <- c(0.2, 0.9)"};
  Moves moves(
      model, [](const plan::Group& group) { return group.is_extra(); }, chains);
  EXPECT_EQ(std::ranges::count_if(moves.compiled.plan.groups, &plan::Group::is_extra), 3);
  for (const char* name : {"hmc_enter", "hmc_place", "hmc_log_density", "hmc_gradient"}) moves.skip(name);
  return moves;
}

TEST(ExtraMoves, GiveTheSameBitsInAnyBatch) { expect_same_bits_in_any_batch(three_kinds(77), 12); }

using ExtraMovesOnTeams = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(Devices, ExtraMovesOnTeams, testing::Values("scalar", "cuda"), device_suffix);

TEST_P(ExtraMovesOnTeams, FollowASingleThread) { expect_team_to_follow(three_kinds(8), 12, GetParam()); }

/// The members of each target with that method.
std::vector<std::string> targets_of(Method method, const TextModel& model) {
  const api::Problem problem = model.read();
  std::vector<std::string> targets;
  for (const plan::Group& group : plan::plan_sweep(problem.graph, problem.monitors, {}).groups) {
    for (int target = 0; target < group.targets() && group.method == method; ++target) {
      std::string& names = targets.emplace_back();
      for (const graph::Vertex member : group.members_of(target))
        names += (names.empty() ? "" : " ") + problem.graph.name(member);
    }
  }
  return targets;
}

using testing::ElementsAre;
using testing::IsEmpty;

TEST(ExtraMoves, FlipOnlyUnderAVagueSlab) {
  const auto flips = [](const std::string& precision, const std::string& mean) {
    return targets_of(Method::kFlip, {"z ~ dbern(0.5)  t ~ dgamma(1, 1)  b ~ dnorm(0, " + precision +
                                          ")  for (i in 1:4) { y[i] ~ dnorm(" + mean + ", 1) }",
                                      "y <- c(1, 2, 3, 4)"});
  };
  for (const char* mean : {"z * b", "i * z * b", "b * i * (1 - z)", "ifelse(z, b, i)", "inprod(c(z, 1), c(b, i))"})
    EXPECT_THAT(flips("1e-6", mean), ElementsAre("z b")) << mean;
  EXPECT_THAT(flips("1e-6 * t", "z * b"), ElementsAre("z b"));
  EXPECT_THAT(flips("1", "z * b"), IsEmpty());
  EXPECT_THAT(flips("t", "z * b"), IsEmpty());
  EXPECT_THAT(flips("1e-6", "z * b + b"), IsEmpty());
  EXPECT_THAT(flips("ifelse(z, 1e-6, 1)", "z * b"), IsEmpty()) << "it has a pseudo-prior";
}

TEST(ExtraMoves, SwapIndicatorsWhosePredictorsAreAlike) {
  const std::vector<std::string> flips =
      targets_of(Method::kFlip, {"for (k in 1:8) { z[k] ~ dbern(0.5)  b[k] ~ dnorm(0, 1e-6)  e[k] <- z[k] * b[k] }"
                                 "for (i in 1:12) { for (k in 1:8) { x[i, k] <- sin(i * ifelse(k == 7, 2.01, k)) }"
                                 "y[i] ~ dpois(exp(inprod(x[i, ], e))) }",
                                 "y <- 1:12"});
  EXPECT_THAT(flips, testing::Contains("z[2] z[7] b[2] b[7]"));
  EXPECT_LE(flips.size(), 16);
}

TEST(ExtraMoves, FollowRidgesOnlyOfLargeCounts) {
  const auto ridges = [](const std::string& counts) {
    return targets_of(Method::kRidge, {"p ~ dbeta(1, 1)  m ~ dgamma(1, 0.01)"
                                       "for (i in 1:2) { n[i] ~ dpois(m)  y[i] ~ dbin(p, n[i]) }",
                                       "y <- " + counts});
  };
  EXPECT_THAT(ridges("c(300, 400)"), testing::UnorderedElementsAre("p m n[1] n[2]", "m n[1] n[2]"));
  EXPECT_THAT(ridges("c(3, 4)"), IsEmpty());
}

TEST(ExtraMoves, ExchangeOnlyHiddenCountsThatAreAdded) {
  const auto exchanges = [](const std::string& mean) {
    return targets_of(Method::kExchange, {"a ~ dpois(3)  b ~ dpois(4)  c ~ dpois(5)  z ~ dbern(0.5)  x ~ dnorm(0, 1)"
                                          "y ~ dnorm(" +
                                              mean + ", 1)",
                                          "y <- 9"});
  };
  EXPECT_THAT(exchanges("a + b + c"), testing::UnorderedElementsAre("a b", "b c"));
  EXPECT_THAT(exchanges("sum(c(a, b, c))"), testing::UnorderedElementsAre("a b", "b c"));
  EXPECT_THAT(exchanges("a + x + b"), ElementsAre("a b"));
  EXPECT_THAT(exchanges("a + 1 + b"), ElementsAre("a b"));
  EXPECT_THAT(exchanges("a + a + z + x + b * c"), IsEmpty());
  const std::string many = "for (i in 1:counts) { n[i] ~ dpois(300) }  y ~ dnorm(sum(n[]), 1)";
  EXPECT_THAT(targets_of(Method::kExchange, {many, "counts <- 40; y <- 12000"}), testing::SizeIs(39));
  EXPECT_THAT(targets_of(Method::kExchange, {many, "counts <- 400; y <- 12000"}), IsEmpty());
}

TEST(ExtraMoves, TieOnlyNodesThatCannotMoveAlone) {
  const auto ties = [](const std::string& chance) {
    return targets_of(Method::kTied, {"a ~ dbern(0.5)  b ~ dbern(0.5)  q ~ dbeta(1, 1)  c ~ dbern(" + chance +
                                          ")  y ~ dnorm(a + b + c, 1)",
                                      "y <- 1"});
  };
  EXPECT_THAT(ties("a * b"), ElementsAre("a b"));
  EXPECT_THAT(ties("0.00001 + 0.99998 * a * b"), ElementsAre("a b c"));
  EXPECT_THAT(ties("0.1 + 0.8 * a * b"), IsEmpty());
  EXPECT_THAT(ties("q * a * b"), IsEmpty());
}

TEST(ExtraMoves, TieLogicThatIsTooWideToTabulate) {
  const std::string inputs = "for (i in 1:20) { z[i] ~ dbern(0.1) }";
  EXPECT_THAT(targets_of(Method::kTied, {inputs + "g ~ dbern(1 - max(z))  y ~ dnorm(g, 1)", "y <- 1"}),
              testing::Contains("z[1] z[2]"));
  EXPECT_THAT(targets_of(Method::kTied, {inputs + "y ~ dbern(sum(z) == 3)", "y <- 1"}), testing::Contains("z[1] z[9]"));
  EXPECT_THAT(targets_of(Method::kTied, {inputs + "g ~ dbern(mean(z))  y ~ dnorm(g, 1)", "y <- 1"}), IsEmpty());
}

TEST(ExtraMoves, AreNamedByExplain) {
  EXPECT_THAT(spike().model.text().explain(), testing::HasSubstr("z, b\n  update:   Metropolis flips"));
  EXPECT_THAT(thinning().model.text().explain(),
              testing::HasSubstr("p, r, n\n  update:   slice sampling along a ridge"));
  EXPECT_THAT(small_network().model.text().explain(), testing::HasSubstr("Gibbs, by enumeration of tied nodes"));
  EXPECT_THAT(thinning().model.text().explain({.sampler = Sampler::kSlice}), testing::Not(testing::HasSubstr("ridge")));
}

}  // namespace
}  // namespace manychain::test::extra_moves
