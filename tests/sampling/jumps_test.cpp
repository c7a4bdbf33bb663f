// Jumps and slides keep exact draws exact, whatever the mixture.
#include "tests/sampling/moves.hpp"

namespace manychain::test::jumps {
namespace {

using kernels::JumpLayout;

constexpr int kChains = 1 << 14;
constexpr int kModes = 3;

/// It has every kind of coordinate, bounds and a truncated mass that move, and stored nodes.
const JointModel& every_kind() {
  static const JointModel model{
      "g ~ dgamma(3, 2)  p ~ dbeta(2, 3)  u ~ dunif(0, 2)  t ~ dnorm(0, 1) T(u - 1, )  n ~ dpois(g)  z ~ dbern(p)"
      "c ~ dcat(c(1, 2, 1))  m[1] <- t + n / 2  for (i in 2:3) { m[i] <- m[i - 1] / 2 + z * (i - 2) + c / 4 }"
      "y ~ dnorm(m[3], 1)",
      {"g", "p", "u", "t", "n", "z", "c", "y"},
      [](Dice& dice) {
        const double g = dice.gamma(3, 2);
        const double p = dice.beta(2, 3);
        const double u = dice.uniform(0, 2);
        double t = dice.normal(0, 1);
        while (t < u - 1) t = dice.normal(0, 1);
        const double n = dice.poisson(g);
        const double z = dice.binomial(p, 1);
        const double c = 1 + dice.binomial(0.5, 2);
        return Joint{g, p, u, t, n, z, c, dice.normal(((t + n / 2) / 2 + c / 4) / 2 + z + c / 4, 1)};
      }};
  return model;
}

/// The mean and sd of each unknown's coordinate, roughly.
const std::map<std::string, std::pair<double, double>>& rough_moments() {
  static const std::map<std::string, std::pair<double, double>> moments{
      {"g", {0.23, 0.63}}, {"p", {-0.5, 1.02}}, {"u", {-0.31, 1}}, {"t", {0.85, 0.7}},
      {"n", {0.3, 1.1}},   {"z", {0.4, 0.49}},  {"c", {2, 0.707}}, {"y", {1.55, 1.2}}};
  return moments;
}

class JumpingChains : public Moves {
 public:
  JumpingChains(int chains, bool with_own_updates, bool sum_out = false)
      : Moves(
            every_kind(), [&](const plan::Group&) { return with_own_updates; }, chains, sum_out),
        jumps(compiled.plan.jumps.value_or(plan::Jumps{})),
        layout(plan::layout_of(jumps)) {
    settings.resize(job.rows.tallies + layout.constant(kModes));
    setting(JumpLayout::kModes) = kModes;
    setting(JumpLayout::kProgress) = job.rows.tallies;
    for (int mode = 0; mode < kModes; ++mode) {
      for (int i = 0; i < layout.size; ++i) set_member(mode, i);
    }
  }

  double& setting(int position) { return settings[compiled.layout.jump_tally + position]; }
  double& mixture(int position) { return settings[job.rows.tallies + position]; }
  [[nodiscard]] std::string name(int member) const { return problem.graph.name(jumps.members[member]); }

  [[nodiscard]] std::vector<double> tallies_of(const run::Ensemble& chains) const {
    const std::vector<double> all = chains.mean_tallies();
    return {all.begin() + compiled.layout.jump_tally, all.end()};
  }

  /// Trajectories in every sweep, and the members' own updates in every other one.
  void add_hmc() {
    const std::vector<double> own = hmc_settings(job);
    std::copy(own.begin() + compiled.layout.hmc_tally, own.end(), settings.begin() + compiled.layout.hmc_tally);
    settings[compiled.layout.hmc_tally + kernels::HmcLayout::kPeriod] = 2;
  }

  plan::Jumps jumps;
  JumpLayout layout;

 private:
  /// The modes differ in all their centres, scales, favourites and chances.
  void set_member(int mode, int i) {
    double& centre = mixture(layout.centre(mode, i));
    double& sharpness = mixture(layout.sharpness(mode, i));
    if (i < layout.on_line) {
      const auto [mean, sd] = rough_moments().at(name(i));
      centre = mean + 0.4 * sd * ((mode + i) % kModes - 1);
      sharpness = 1 / (sd * (0.7 + 0.1 * mode));
      mixture(layout.constant(mode)) += std::log(sharpness);
      return;
    }
    const int choices = jumps.choices[i - layout.on_line];
    centre = mode % choices + (name(i) == "c" ? 1 : 0);
    sharpness = 0.2 + 0.2 * mode;
    const double other = (1 - sharpness) / choices;
    mixture(layout.constant(mode)) += std::log(other);
    mixture(layout.bonus(mode, i)) = std::log1p(sharpness / other);
  }
};

using JumpTest = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(Devices, JumpTest, testing::Values("scalar", "cuda"), device_suffix);

TEST_P(JumpTest, JumpsKeepTheJointDistributionAndCatchAFault) {
  constexpr int kSweeps = 24;
  const OpenedDevice opened = open_quickly(GetParam());
  if (!opened.device) GTEST_SKIP() << opened.why_not;
  JumpingChains chains(kChains, false);
  ASSERT_EQ(chains.layout.on_line, 6);
  chains.setting(JumpLayout::kJump) = 1;
  const run::Ensemble after = chains.run(opened.device, kSweeps);
  EXPECT_LT(worst_z(chains.points_of(after), chains.fresh), largest_joint_z(chains.nodes.size()));

  const std::vector<double> tallies = chains.tallies_of(after);
  EXPECT_EQ(tallies[JumpLayout::kJump], 1);
  EXPECT_GT(tallies[JumpLayout::kModes], 0.1);
  double visits = 0;
  for (int mode = 0; mode < kModes; ++mode) {
    EXPECT_GT(tallies[JumpLayout::visits(mode)], 0.1);
    visits += tallies[JumpLayout::visits(mode)];
  }
  EXPECT_NEAR(visits, 1, 1e-12);

  chains.mixture(chains.layout.constant(0)) += 1;
  EXPECT_GT(worst_z(chains.points_of(chains.run(opened.device, kSweeps)), chains.fresh),
            largest_joint_z(chains.nodes.size()));
}

TEST_P(JumpTest, SlidesKeepTheJointDistributionAndCatchAFault) {
  constexpr int kSweeps = 24;
  const OpenedDevice opened = open_quickly(GetParam());
  if (!opened.device) GTEST_SKIP() << opened.why_not;
  JumpingChains chains(kChains, false);
  chains.setting(JumpLayout::kSlide) = 1;
  const run::Ensemble after = chains.run(opened.device, kSweeps);
  const std::vector<Joint> points = chains.points_of(after);
  EXPECT_LT(worst_z(points, chains.fresh), largest_joint_z(chains.nodes.size()));
  for (std::size_t i = 0; i < chains.nodes.size(); ++i) {
    const std::string& name = every_kind().unknowns[i];
    EXPECT_TRUE(name == "z" || name == "c" ? chains.moved(points, i) == 0 : chains.moved(points, i) > 0.4) << name;
  }
  // If all were accepted, the squares of their shares would have this mean.
  const double most = 0.25 + 0.75 * (1 - 1.0 / 1024) / std::log(1024);
  EXPECT_THAT(chains.tallies_of(after)[JumpLayout::kProgress],
              testing::AllOf(testing::Gt(most / 4), testing::Lt(most)));

  chains.skip("refresh_all");
  EXPECT_GT(worst_z(chains.points_of(chains.run(opened.device, kSweeps)), chains.fresh),
            largest_joint_z(chains.nodes.size()));
}

TEST(Jumps, LeaveHiddenStatesOutAndDrawThemAfterwards) {
  constexpr int kSweeps = 24;
  JumpingChains chains(kChains, false, /*sum_out=*/true);
  ASSERT_EQ(chains.layout.size, 6);
  chains.setting(JumpLayout::kJump) = 1;
  const auto worst = [&] { return worst_z(chains.points_of(chains.run(interpreter(), kSweeps)), chains.fresh); };
  EXPECT_LT(worst(), largest_joint_z(chains.nodes.size()));
  chains.mixture(chains.layout.constant(0)) += 1;
  EXPECT_GT(worst(), largest_joint_z(chains.nodes.size()));
}

TEST(Jumps, WaitForTheSweepsAfterWhichHmcTakesItsGradientAgain) {
  JumpingChains chains(kChains, true);
  chains.add_hmc();
  for (const int move : {JumpLayout::kSurvey, JumpLayout::kJump, JumpLayout::kSlide}) chains.setting(move) = 1;
  const run::Ensemble after = chains.run(interpreter(), 8);
  EXPECT_LT(worst_z(chains.points_of(after), chains.fresh), largest_joint_z(chains.nodes.size()));
  EXPECT_THAT(std::span<const double>(chains.tallies_of(after)).first(3), testing::ElementsAre(1, 0.5, 0.5));
}

TEST(Jumps, SurveyTheCoordinates) {
  JumpingChains chains(kChains, false);
  chains.setting(JumpLayout::kSurvey) = 2;
  const std::vector<double> tallies = chains.tallies_of(chains.run(interpreter(), 2));
  ASSERT_EQ(tallies[JumpLayout::kSurvey], 0.5);
  Dice dice;
  for (int i = 0; i < chains.layout.size; ++i) {
    const std::string name = chains.name(i);
    const auto place = std::ranges::find(chains.nodes, chains.jumps.members[i]) - chains.nodes.begin();
    double mean = 0;
    double square = 0;
    for (const Joint& point : chains.before) {
      const double x = point[place] + (name == "n" ? dice.uniform(0, 1) : 0);
      const double y = name == "p"                                 ? std::log(x / (1 - x))
                       : name == "g" || name == "u" || name == "n" ? std::log(x)
                                                                   : x;
      mean += y / kChains;
      square += y * y / kChains;
    }
    // The logarithm of a uniform has an sd of 1, and its square one of sqrt(20). A count's is spread by two.
    const double error = name == "n" ? largest_z(2) * std::sqrt(2.0 / kChains) : 1e-10;
    EXPECT_NEAR(2 * tallies[JumpLayout::sum(i)], mean, error) << name;
    EXPECT_NEAR(2 * tallies[chains.layout.squares(i)], square, std::sqrt(20.0) * error) << name;
  }
}

TEST(Jumps, LeaveNoTraceOfARejection) {
  JumpingChains chains(64, false);
  chains.setting(JumpLayout::kJump) = chains.setting(JumpLayout::kSlide) = 1;
  const ChainValues at_rest = values_of(JumpingChains(64, false).run(interpreter(), 1));
  for (const double far : {1e4, 1e300, kernels::kNaN}) {
    for (int mode = 0; mode < kModes; ++mode) {
      for (int i = 0; i < chains.layout.on_line; ++i) chains.mixture(chains.layout.centre(mode, i)) = far * (mode + 1);
    }
    const ChainValues after = values_of(chains.run(interpreter(), 1));
    const plan::Layout& layout = chains.compiled.layout;
    for (std::size_t chain = 0; chain < after.size(); ++chain) {
      const auto part = [&](const ChainValues& all, int begin, int end) {
        return std::vector(all[chain].begin() + begin, all[chain].begin() + end);
      };
      ASSERT_EQ(part(after, 0, layout.unknown_rows), part(chains.starts, 0, layout.unknown_rows)) << far;
      ASSERT_THAT(part(after, 0, layout.jump_row),
                  testing::Pointwise(testing::DoubleNear(1e-14), part(at_rest, 0, layout.jump_row)));
      ASSERT_NEAR(after[chain][layout.log_density_row], at_rest[chain][layout.log_density_row], 1e-12);
    }
  }
}

TEST(Jumps, NeedAModeAndSlidesTwo) {
  JumpingChains chains(16, false);
  chains.setting(JumpLayout::kJump) = 2;
  chains.setting(JumpLayout::kSlide) = 4;
  for (const int modes : {0, 1, 2}) {
    chains.setting(JumpLayout::kModes) = modes;
    const std::vector<double> tallies = chains.tallies_of(chains.run(interpreter(), 4));
    EXPECT_EQ(tallies[JumpLayout::kJump], modes >= 1 ? 0.5 : 0);
    EXPECT_EQ(tallies[JumpLayout::kSlide], modes >= 2 ? 0.25 : 0);
  }
}

TEST(Jumps, CountTheirWorkAndGiveTheSameBitsInAnyBatch) {
  JumpingChains chains(77, false);
  const auto work = [&] {
    return chains.run(interpreter(), 1).mean_tallies()[chains.compiled.layout.hmc_tally + kernels::HmcLayout::kMoving];
  };
  for (const int move : {JumpLayout::kSurvey, JumpLayout::kJump, JumpLayout::kSlide}) {
    const double without = work();
    chains.setting(move) = 1;
    EXPECT_GT(work(), without + 10 * chains.layout.size) << move;
  }
  for (const char* name : {"hmc_enter", "hmc_place", "hmc_log_density", "hmc_gradient"}) chains.skip(name);
  expect_same_bits_in_any_batch(chains, 12);
}

TEST_P(JumpTest, ATeamFollowsASingleThread) {
  JumpingChains chains(8, false);
  for (const int move : {JumpLayout::kSurvey, JumpLayout::kJump, JumpLayout::kSlide}) chains.setting(move) = 1;
  for (const char* name : {"hmc_enter", "hmc_place", "hmc_log_density", "hmc_gradient"}) chains.skip(name);
  expect_team_to_follow(chains, 12, GetParam());
}

}  // namespace
}  // namespace manychain::test::jumps
