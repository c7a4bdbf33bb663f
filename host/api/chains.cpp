#include "manychain/chains.hpp"

#include <fmt/format.h>

#include "host/api/loaded.hpp"
#include "host/api/session.hpp"

namespace manychain {
namespace {

run::Runner& markov_runner(const api::Session& session) {
  if (session.job().is_weighted()) text::fail("weighted draws form no chains", {.help = "call `finish`, or use MCMC"});
  if (session.method() == Method::kSmc) text::fail("particles form no chains", {.help = "call `finish`, or use MCMC"});
  return session.runner();
}

void check_length(std::int64_t count, std::int64_t thin) {
  constexpr std::int64_t kMostSweeps = 1'000'000'000;
  if (count < 1 || thin < 1 || count > kMostSweeps / thin)
    text::fail(fmt::format("chains advance by 1 to {} sweeps at a time, not by {} times {}", kMostSweeps, count, thin));
}

Summary with_loading(Summary summary, double seconds) {
  summary.seconds.compile += seconds;
  summary.seconds.total += seconds;
  return summary;
}

}  // namespace

Chains::Chains(const Model& model, const RunOptions& options, const Output& output,
               const std::filesystem::path& restores)
    : model_(model),
      session_(
          std::make_unique<api::Session>(model_.loaded_->problem, options, api::Keeping{output, nullptr, restores})) {}

Chains::Chains(const Model& model, const RunOptions& options, const Output& output)
    : Chains(model, options, output, {}) {}

Chains Chains::restore(const Model& model, const std::filesystem::path& file, const RunOptions& options,
                       const Output& output) {
  if (file.empty() || api::has_checkpoint(output))
    text::fail("`restore` needs a file, and no `Output::checkpoint`",
               {.help = "to go on saving there, set `Output::resume`"});
  return {model, options, output, file};
}

Chains::Chains(Chains&& other) noexcept = default;

// The session refers to the model, so they part together.
Chains& Chains::operator=(Chains&& other) noexcept {
  std::swap(model_, other.model_);
  std::swap(session_, other.session_);
  return *this;
}

Chains::~Chains() = default;

int Chains::count() const { return session_->runner().chains().shape().chains; }
std::int64_t Chains::sweeps() const { return session_->runner().chains().sweeps(); }
std::int64_t Chains::draws() const { return session_->runner().draws(); }
const std::vector<std::string>& Chains::monitors() const { return session_->job().names; }

bool Chains::warm_up() { return markov_runner(*session_).warm_up(); }

bool Chains::advance(std::int64_t sweeps) {
  check_length(sweeps, 1);
  return markov_runner(*session_).advance(sweeps, 1);
}

Draws Chains::draw(std::int64_t count, std::int64_t thin, std::optional<int> chains) {
  check_length(count, thin);
  run::Runner& runner = markov_runner(*session_);
  Draws draws{.names = monitors(), .thin = thin, .values = {}};
  if (!runner.warm_up() && runner.is_stopped()) return draws;
  draws.chains = chains.value_or(this->count());
  if (draws.chains < 1 || draws.chains > this->count())
    text::fail(fmt::format("the draws of {} are wanted, but there are {}", text::counted(draws.chains, "chain"),
                           this->count()));
  runner.advance(count, thin, [&] {
    if (draws.count++ == 0) draws.first_sweep = sweeps();
    std::ranges::copy(
        run::read_watched(session_->job(), runner.chains(), draws.chains, static_cast<int>(draws.names.size())),
        std::back_inserter(draws.values));
  });
  return draws;
}

bool Chains::sample() {
  markov_runner(*session_).sample();
  return !session_->runner().is_stopped();
}

bool Chains::sample(double ess) {
  session_->aim_at(ess);
  return sample();
}

Summary Chains::summary() {
  markov_runner(*session_);
  return with_loading(session_->summarise(), model_.loaded_->seconds);
}

Summary Chains::finish() { return with_loading(session_->finish(), model_.loaded_->seconds); }

SavedDraws Chains::saved_draws() { return session_->saved_draws(); }

void Chains::monitor(const std::vector<std::string>& lists) {
  markov_runner(*session_).bring_up_to_date();
  session_->monitor(lists);
}

void Chains::forget_draws() {
  markov_runner(*session_).bring_up_to_date();
  session_->runner().forget_draws();
}

std::vector<Arrays> Chains::states() const {
  markov_runner(*session_);
  return session_->states();
}

std::vector<Arrays> Chains::full_states(int chains) const {
  markov_runner(*session_);
  return session_->snapshot(chains).unknowns();
}

NodeFits Chains::node_fits(int chains, bool with_divergences) const {
  markov_runner(*session_);
  return session_->snapshot(chains).node_fits(with_divergences);
}

void Chains::set_states(const std::vector<Arrays>& states) {
  markov_runner(*session_).bring_up_to_date();
  session_->set_states(states);
}

void Chains::save(const std::filesystem::path& file) { session_->save(file); }

}  // namespace manychain
