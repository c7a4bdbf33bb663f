#include <gmock/gmock.h>

#include "host/engine/backend/digest.hpp"
#include "host/engine/backend/files.hpp"
#include "host/io/checkpoint/file.hpp"
#include "host/io/checkpoint/header.hpp"
#include "manychain/chains.hpp"
#include "tests/backend/devices.hpp"
#include "tests/run/schools.hpp"

namespace manychain::test::checkpoints {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string contents(const fs::path& file) { return backend::read_file(file).value_or("(missing)"); }

void expect_agreement(const Summary& one, const Summary& other) {
  EXPECT_TRUE(one.converged && other.converged);
  for (const Parameter& parameter : one.parameters) {
    const Parameter& peer = other[parameter.name];
    EXPECT_NEAR(parameter.mean, peer.mean, 5 * std::hypot(parameter.mcse, peer.mcse)) << parameter.name;
  }
}

class Saving {
 protected:
  Saving() {
    options_.on_message = [this](const std::string& line) { messages_.push_back(line); };
  }

  [[nodiscard]] Summary resume() const { return model_.run(options_, output_); }
  [[nodiscard]] Summary uninterrupted() const { return model_.run(options_); }

  /// Goes on for that many launches. The first launch of a run is one sweep.
  std::optional<Summary> resume_for(int launches) const {
    RunOptions options = options_;
    options.on_progress = [&](const Progress& /*progress*/) { return --launches > 0; };
    Summary summary = model_.run(options, output_);
    return launches > 0 ? std::optional(std::move(summary)) : std::nullopt;
  }

  /// The tuning of a ladder starts afresh each time, so a turn that has saved nothing new makes the next one longer.
  [[nodiscard]] Summary resume_after_every(int launches) const {
    std::string saved;
    for (int turn = launches;;) {
      if (std::optional<Summary> summary = resume_for(turn)) return *summary;
      const std::string before = std::exchange(saved, contents(output_.checkpoint));
      turn = saved == before ? 2 * turn : launches;
    }
  }

  /// Returns the draws so far.
  std::int64_t stop_in_sampling() const {
    RunOptions options = options_;
    options.on_progress = [](const Progress& progress) { return progress.warming_up; };
    const Summary summary = model_.run(options, output_);
    EXPECT_THAT(summary.problems, Contains(HasSubstr("with --resume")));
    return summary.draws;
  }

  /// Stands in for another release, which would generate other code with other rows for the same flags: `run` saves a
  /// checkpoint under another sampler, and only the record of that flag is changed.
  template <class Run>
  auto run_another_program(const Run& run) {
    fs::remove(output_.checkpoint);
    resume_for(1);
    const checkpoint::Header own = checkpoint::decode(checkpoint::Reader(output_.checkpoint).header(), "");
    fs::remove(output_.checkpoint);
    options_.sampler = Sampler::kSlice;
    auto result = run();
    options_.sampler = Sampler::kAuto;

    rewrite_header([&](checkpoint::Header& header) {
      EXPECT_NE(header.program, own.program);
      EXPECT_NE(header.shape.rows.values, own.shape.rows.values);
      EXPECT_NE(header.shape.rows.tallies, own.shape.rows.tallies);
      header.identity = own.identity;
    });
    return result;
  }

  void rewrite_header(const std::function<void(checkpoint::Header&)>& change) const {
    checkpoint::Reader reader(output_.checkpoint);
    const std::size_t bytes = fs::file_size(output_.checkpoint) - std::string_view("manychain checkpoint 2\n").size() -
                              sizeof(std::uint64_t) - reader.header().size() - backend::kDigestLength;
    checkpoint::Header header = checkpoint::decode(reader.header(), checkpoint::decode(reader.header(), "").program);
    change(header);
    checkpoint::write_file(output_.checkpoint, checkpoint::encode(header),
                           [&](const checkpoint::PutNumbers& put) { put(reader.numbers(bytes / sizeof(double))); });
  }

  void expect_refusal(const std::string& reason) const {
    const std::string before = contents(output_.checkpoint);
    EXPECT_THAT([&] { return resume(); }, ThrowsMessage<InputError>(HasSubstr(reason)));
    EXPECT_TRUE(contents(output_.checkpoint) == before) << reason;
  }

  system::TemporaryFolder folder_;
  Model model_ = Model::load(schools());
  RunOptions options_{.backend = Backend::kCpu, .ess = 500, .chains = 36, .threads = 1};  // they fill no pack
  Output output_{.checkpoint = folder_.path() / "run.checkpoint", .resume = true};
  std::vector<std::string> messages_;
};

class CheckpointTest : public testing::Test, protected Saving {};

TEST_F(CheckpointTest, ARunStoppedAfterEverySweepGivesTheSameAnswer) {
  EXPECT_EQ(figures(resume_after_every(1)), figures(uninterrupted()));
  EXPECT_GT(messages_.size(), 100) << "each resumption leaves a note";
}

TEST_F(CheckpointTest, SoDoesTheDefaultRunOnAnyThreads) {
  options_.chains.reset();
  const Summary expected = uninterrupted();
  EXPECT_EQ(expected.chains, 16);
  options_.threads = 3;
  EXPECT_EQ(figures(resume_after_every(1)), figures(expected));
}

TEST_F(CheckpointTest, SoDoRunsThatChangeTheirChains) {
  options_.chains.reset();
  options_.ess = 300'000;
  options_.sum_out = false;  // or the run would be too short to repay more chains
  const Summary grown = uninterrupted();
  EXPECT_GT(grown.chains, 16);
  options_.threads = 3;
  EXPECT_EQ(figures(resume_after_every(3)), figures(grown));

  fs::remove(output_.checkpoint);
  options_.ess = 500;
  options_.chains = 3;
  EXPECT_EQ(figures(resume_after_every(3)), figures(uninterrupted()));

  // Scouts join these, and then jump between two modes.
  fs::remove(output_.checkpoint);
  model_ = Model::load(
      {.text = "model { x ~ dnorm(0.1, 1)  w ~ dnorm(0.1, 1)  y ~ dnorm(x * w, 100) }", .arrays = {{"y", {{9}}}}});
  options_.chains.reset();
  const Summary jumping = uninterrupted();
  EXPECT_TRUE(jumping.converged);
  EXPECT_EQ(figures(resume_after_every(3)), figures(jumping));
}

TEST_F(CheckpointTest, SoDoRunsOfOtherKinds) {
  const RunOptions usual = options_;
  const std::vector<std::function<void(RunOptions&)>> changes{
      [](RunOptions& options) { options.warmup = 200, options.draws = 50, options.keep = 5; },
      [](RunOptions& options) { options.warmup = 40, options.sampler = Sampler::kHamiltonian; },
      [](RunOptions& options) { options.warmup = 0, options.draws = 20; },
      [](RunOptions& options) { options.method = Method::kImportance, options.ess = 1e5, options.chains = 500; },
  };
  for (const auto& change : changes) {
    change(options_ = usual);
    fs::remove(output_.checkpoint);
    EXPECT_EQ(figures(resume_after_every(3)), figures(uninterrupted()));
  }
}

TEST_F(CheckpointTest, KeepsSavedDraws) {
  const Output whole{.draws = folder_.path() / "whole.csv"};
  static_cast<void>(model_.run(options_, whole));
  ASSERT_TRUE(fs::exists(whole.draws));
  output_.draws = folder_.path() / "resumed.csv";
  output_.report = folder_.path() / "resumed.html";
  EXPECT_THAT(resume_after_every(9).unsaved, testing::IsEmpty());
  EXPECT_TRUE(contents(output_.draws) == contents(whole.draws));
}

TEST_F(CheckpointTest, AFinishedRunRepeatsItselfOrGoesOnToAHigherEss) {
  options_.chains.reset();
  const Summary first = resume();
  EXPECT_EQ(figures(resume_for(1).value_or(Summary{})), figures(first)) << "it needs no launch";
  options_.ess = 600'000;  // at which a fresh run would take more chains
  const Summary extended = resume();
  EXPECT_EQ(extended.chains, first.chains);
  EXPECT_EQ(extended.warmup, first.warmup);
  EXPECT_GT(extended["sigma"].ess, options_.ess);
  expect_agreement(first, extended);
}

TEST_F(CheckpointTest, ALowerEssEndsARunSooner) {
  options_.ess = 1e9;
  const std::int64_t draws = stop_in_sampling();
  options_.ess = 500;
  const Summary summary = resume();
  EXPECT_TRUE(summary.converged);
  EXPECT_LE(summary.draws, 2 * draws + 1000);
}

TEST_F(CheckpointTest, ExtendingARunThinsItsSavedDrawsFurther) {
  output_.draws = folder_.path() / "extended.csv";
  options_.draws = 100;
  options_.warmup = 100;
  static_cast<void>(resume());
  options_.draws = 3000;
  static_cast<void>(resume());
  static_cast<void>(model_.run(options_, {.draws = folder_.path() / "direct.csv", .thin = 4, .chains = 36}));
  ASSERT_TRUE(fs::exists(output_.draws));
  EXPECT_TRUE(contents(output_.draws) == contents(folder_.path() / "direct.csv"));
}

TEST_F(CheckpointTest, RefusesAnotherModelOrData) {
  resume_for(1);
  ModelFiles files = schools();
  files.text = "# only a comment\r\n" + files.text.value_or("");
  model_ = Model::load(files);
  EXPECT_NO_THROW(resume_for(1));

  const auto expect_refusal_of = [&](const std::function<void(ModelFiles&)>& change, const std::string& reason) {
    change(files = schools());
    model_ = Model::load(files);
    expect_refusal(reason);
  };
  expect_refusal_of([](ModelFiles& f) { f.text->replace(f.text->find("0.25"), 4, "0.26"); }, "from another model");
  expect_refusal_of([](ModelFiles& f) { f.arrays["y"].values[3] += 1e-12; }, "from other data");
  expect_refusal_of([](ModelFiles& f) { f.init_arrays = {{{"mu", {{1}}}}}; }, "from other initial values");
  expect_refusal_of([](ModelFiles& f) { f.monitors = {"mu"}; }, "with other monitors: mu");
}

TEST_F(CheckpointTest, KeepsItsMonitorsIfNoneAreNamed) {
  ModelFiles files = schools();
  files.monitors = {"sigma"};
  model_ = Model::load(files);
  const std::int64_t draws = stop_in_sampling();
  files.monitors.clear();
  model_ = Model::load(files);
  const Summary summary = resume();
  ASSERT_EQ(summary.parameters.size(), 1);
  EXPECT_EQ(summary.parameters[0].name, "sigma");
  EXPECT_GT(summary.draws, draws);
}

TEST_F(CheckpointTest, RefusesOtherFlags) {
  resume_for(1);
  const RunOptions usual = options_;
  options_.seed = 2;
  expect_refusal("with --seed 1, and this run is with --seed 2");
  (options_ = usual).warmup = 10;
  expect_refusal("without --warmup, and this run is with --warmup 10");
  (options_ = usual).chains = 40;
  expect_refusal("with 36 chains, and this run is with --chains 40");
  options_ = usual;
  output_.draws = folder_.path() / "draws.csv";
  expect_refusal("without --output or --coda");
}

TEST_F(CheckpointTest, RefusesEveryKindOfDamage) {
  resume_for(1);
  const std::string sound = contents(output_.checkpoint);
  const auto expect_refusal_of = [&](const std::string& bytes, const std::string& reason) {
    backend::write_file(output_.checkpoint, bytes);
    expect_refusal(reason);
  };
  for (std::size_t at = 0; at < sound.size(); at += 1 + at / 4) {
    std::string flipped = sound;
    flipped[at] ^= 4;
    expect_refusal_of(flipped, "damaged");
    expect_refusal_of(sound.substr(0, at), "damaged");
  }
  expect_refusal_of(sound + "\n", "checksum");
  expect_refusal_of("manychain checkpoint 3\n", "format version 3");
}

TEST_F(CheckpointTest, AFreshStartLosesNoFile) {
  resume_for(5);
  const std::string old = contents(output_.checkpoint);
  output_.resume = false;
  EXPECT_EQ(figures(resume()), figures(uninterrupted()));
  EXPECT_TRUE(contents(folder_.path() / "run.checkpoint.previous") == old);
  static_cast<void>(resume());
  EXPECT_TRUE(contents(folder_.path() / "run.checkpoint.previous") == old);
  EXPECT_TRUE(fs::exists(folder_.path() / "run.checkpoint.previous-2"));
  backend::write_file(output_.checkpoint, "y <- 3");
  expect_refusal("is not a checkpoint, and would be overwritten");
}

TEST_F(CheckpointTest, CarriesOnWhenItCannotBeSaved) {
  const Summary expected = uninterrupted();
  output_.checkpoint_seconds = 0;
  options_.on_progress = [&](const Progress& /*progress*/) { return fs::remove_all(folder_.path()) < 100; };
  Summary summary = resume();
  EXPECT_THAT(messages_, testing::ElementsAre(HasSubstr("warning: the checkpoint is not saved")));
  EXPECT_THAT(std::exchange(summary.unsaved, {}), testing::ElementsAre(HasSubstr("the checkpoint is not saved")));
  EXPECT_EQ(figures(summary), figures(expected));
}

TEST_F(CheckpointTest, KeepsTheDrawsOfAnotherProgram) {
  const Summary first = run_another_program([&] { return resume(); });
  const std::string foreign = contents(output_.checkpoint);
  resume_for(3);
  EXPECT_TRUE(contents(output_.checkpoint) == foreign) << "warming up again must not replace them";
  const Summary reopened = resume();
  EXPECT_THAT(messages_, Contains(HasSubstr("the chains warm up again")));
  EXPECT_EQ(nlohmann::json::parse(to_json(reopened))["parameters"],
            nlohmann::json::parse(to_json(first))["parameters"]);

  backend::write_file(output_.checkpoint, foreign);
  options_.ess = 20'000;
  expect_agreement(resume(), uninterrupted());
}

TEST_F(CheckpointTest, GoesOnWithTheChainsOfAnotherProgram) {
  for (const bool is_exploring : {true, false}) {
    const std::vector<Arrays> saved = run_another_program([&] {
      if (is_exploring) resume_for(5);
      if (!is_exploring) stop_in_sampling();
      return Chains::restore(model_, output_.checkpoint, options_).states();
    });
    ASSERT_EQ(saved.size(), is_exploring ? 16 : 36);
    ASSERT_TRUE(saved.back().contains("sigma"));
    Chains chains(model_, options_, output_);
    for (const auto& [name, array] : saved.back())
      EXPECT_EQ(chains.states().at(saved.size() - 1).at(name).values, array.values);
    const Summary summary = chains.finish();
    EXPECT_EQ(summary.chains, 36);
    expect_agreement(summary, uninterrupted());
  }
}

TEST_F(CheckpointTest, OneChainOfAnotherProgramStillSeesBothModes) {
  model_ = Model::load(
      {.text = "model { s ~ dnorm(0, 1)  u ~ dnorm(0, 1)  y ~ dnorm(s * u, 100) }", .arrays = {{"y", {{9}}}}});
  options_.chains = 1;
  const Summary first = resume();
  ASSERT_NEAR(first["s"].sd, 3, 0.2);
  rewrite_header([](checkpoint::Header& header) { header.program = "another"; });
  const Summary second = resume();
  EXPECT_THAT(messages_, Contains(HasSubstr("the chains warm up again")));
  EXPECT_GE(second.draws, first.draws);
  expect_agreement(second, first);
}

// A release with a fault has drawn from another posterior.
TEST_F(CheckpointTest, DoesNotPoolDrawsThatDifferFromNewOnes) {
  const Summary right = uninterrupted();
  run_another_program([&] {
    ModelFiles files = schools();
    for (double& y : files.arrays["y"].values) y += 1;
    return Model::load(files).run(options_, output_);
  });
  const std::string foreign = contents(output_.checkpoint);
  expect_agreement(resume(), right);
  EXPECT_THAT(messages_, Contains(HasSubstr("differ from new ones in mu")));
  EXPECT_TRUE(contents(folder_.path() / "run.checkpoint.previous") == foreign);
}

// Never make this file again. Users have others like it.
TEST_F(CheckpointTest, OpensFormat1) {
  fs::copy_file(STORED_CHECKPOINTS "/format-1.checkpoint", output_.checkpoint);
  options_.chains.reset();
  options_.draws = 40;
  output_.draws = folder_.path() / "draws.csv";
  const Summary stored = resume();
  EXPECT_EQ(stored.chains, 16);
  EXPECT_EQ(stored.draws, 40);
  EXPECT_NEAR(stored["mu"].mean, 0.8519888289704522, 1e-12);
  EXPECT_NEAR(stored["sigma"].sd, 0.7226686989708946, 1e-12);
  EXPECT_NEAR(stored["sigma"].quantiles[2], 0.8011784708144264, 1e-12);
  EXPECT_NEAR(summarise_draws(output_.draws).parameters[0].mean, stored["mu"].mean, 1e-12);

  options_.draws.reset();
  options_.ess = 5000;
  expect_agreement(resume(), uninterrupted());
}

// Nor this one.
TEST_F(CheckpointTest, OpensFormat2) {
  fs::copy_file(STORED_CHECKPOINTS "/format-2.checkpoint", output_.checkpoint);
  options_.chains.reset();
  options_.draws = 400;
  output_.draws = folder_.path() / "draws.csv";
  EXPECT_EQ(Chains(model_, options_, output_).states().at(2).at("sigma").values[0], 1.1204116367963945);
  const Summary stored = resume();
  EXPECT_EQ(stored.chains, 3);
  EXPECT_EQ(stored.draws, 400);
  EXPECT_NEAR(stored["mu"].mean, 0.8135491919426122, 1e-12);
  EXPECT_NEAR(stored["mu"].mcse, 0.02164023132113384, 1e-12);
  EXPECT_NEAR(stored["sigma"].quantiles[2], 0.8215802629683744, 1e-12);
  EXPECT_NEAR(summarise_draws(output_.draws).parameters[0].mean, stored["mu"].mean, 1e-12);

  options_.draws.reset();
  options_.ess = 5000;
  expect_agreement(resume(), uninterrupted());
}

// Its criteria left out the censored time. Never make this file again either.
TEST_F(CheckpointTest, KeepsTheMonitorsOfAProgramWithOtherChecks) {
  fs::copy_file(STORED_CHECKPOINTS "/format-1-censored.checkpoint", output_.checkpoint);
  model_ = Model::load(
      {.text = "model { r ~ dgamma(2, 1)  for (i in 1:3) { t[i] ~ dexp(r)  over[i] ~ dinterval(t[i], 2) } }",
       .monitors = {"r"},
       .arrays = {{"t", {{0.5, std::nan(""), 1}}}, {"over", {{0, 1, 0}}}},
       .criteria = true});
  options_.chains.reset();
  options_.draws = 40;
  const Summary stored = resume();
  EXPECT_NEAR(stored["r"].mean, 0.9072259714907988, 1e-12);
  EXPECT_NEAR(stored["r"].quantiles[2], 0.8599165526156727, 1e-12);
  // The rate is gamma(4, 4.5), and the deviance 7 r - 4 log r has a standard deviation of 1.4.
  const Criteria& criteria = stored.criteria.value();
  EXPECT_NEAR(criteria.dic - criteria.p_dic, 7 * 4 / 4.5 - 4 * (1.2561176684 - std::log(4.5)),
              4 * 1.4 / std::sqrt(stored["r"].ess));
}

class MovingCheckpointTest : public DeviceTest, protected Saving {};
INSTANTIATE_TEST_SUITE_P(Devices, MovingCheckpointTest, testing::Values("portable", "scalar", "cuda"), device_suffix);

TEST_P(MovingCheckpointTest, ResumesExactlyOnTheSameDeviceWithOtherThreads) {
  options_.backend = options().backend;
  const Summary expected = uninterrupted();
  resume_for(12);
  options_.threads = 3;
  stop_in_sampling();
  options_.threads = 2;
  EXPECT_EQ(figures(resume()), figures(expected));
}

TEST_P(MovingCheckpointTest, GoesToAnotherDeviceAndBack) {
  const auto elsewhere = [&](const auto& run) {
    const ScopedVariable fastest("MANYCHAIN_CPU_TARGET", std::nullopt);
    options_.backend = Backend::kCpu;
    Summary summary = run();
    options_.backend = options().backend;
    return summary;
  };
  options_.chains = 100;
  elsewhere([&] { return resume_for(12).value_or(Summary{}); });
  const Summary here = resume();
  const Summary there = elsewhere([&] { return resume(); });
  EXPECT_NEAR(there["sigma"].mean, here["sigma"].mean, 1e-12);
  EXPECT_EQ(there["sigma"].quantiles, here["sigma"].quantiles);
  options_.ess = 20'000;
  expect_agreement(elsewhere([&] { return resume(); }), uninterrupted());
}

}  // namespace
}  // namespace manychain::test::checkpoints
