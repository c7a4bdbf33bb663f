#include "host/io/checkpoint/saved_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/engine/backend/digest.hpp"
#include "host/engine/backend/embedded_headers.hpp"
#include "host/engine/run/shape.hpp"
#include "host/io/output/staged.hpp"
#include "host/text/source.hpp"
#include "manychain/errors.hpp"

namespace manychain::checkpoint {
namespace {

namespace fs = std::filesystem;

constexpr double kUsualSeconds = 10;
constexpr double kRunningPerSaving = 50;

/// The tables of reals are left out. They follow from the data, and their last bits from the machine's libm.
std::string digest_of_program(const run::Job& job) {
  std::string parts = fmt::format("{} {} {} ", run::kWarmupStateRevision, job.rows.values, job.rows.tallies);
  parts += backend::digest(job.program.source) + backend::digest(backend::bytes_of(job.indices));
  for (const backend::EmbeddedHeader& header : backend::embedded_headers()) parts += backend::digest(header.text);
  return backend::digest(parts);
}

/// "with --seed 3", "without --warmup"
std::string described(const std::map<std::string, std::string>& flags, const std::string& flag) {
  const auto found = flags.find(flag);
  if (found == flags.end()) return "without " + flag;
  return found->second.empty() ? "with " + flag : fmt::format("with {} {}", flag, found->second);
}

}  // namespace

fs::path previous_of(const fs::path& file) {
  const std::string stem = output::target_of(file).string() + ".previous";
  fs::path name = stem;
  for (int number = 2; fs::exists(fs::symlink_status(name)); ++number) name = fmt::format("{}-{}", stem, number);
  return name;
}

SavedRun::SavedRun(const Output& output, Identity identity, const run::Job& job, const RunOptions& options,
                   run::Recording& recording, output::Spool* spool)
    : output_(output),
      options_(options),
      identity_(std::move(identity)),
      program_(digest_of_program(job)),
      monitors_(static_cast<int>(job.names.size())),
      recording_(recording),
      spool_(spool),
      seconds_to_wait_(output.checkpoint_seconds.value_or(kUsualSeconds)) {
  const fs::path& file = output.checkpoint;
  if (fs::exists(file) && output.resume) {
    open();
  } else if (fs::exists(file) && !fs::is_empty(file)) {
    if (!looks_like_checkpoint(file))
      text::fail(fmt::format("{} is not a checkpoint, and would be overwritten", file.string()));
    sets_old_aside_ = true;
    tell(fmt::format("note: without --resume the run starts afresh, and the old checkpoint becomes {}",
                     previous_of(file).string()));
  }
  output::remove_leftovers(file);
}

void SavedRun::open() {
  saved_ = std::make_unique<Saved>(Saved{Reader(output_.checkpoint), {}});
  Header& header = saved_->header;
  try {
    header = decode(saved_->reader.header(), program_);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    refuse(output_.checkpoint, fmt::format("its header is damaged: {}", error.what()));
  }
  check_identity(header);
  const std::string name = output_.checkpoint.string();
  if (fits_program()) {
    tell(fmt::format("note: resuming from {} at sweep {}", name, header.clock.sweeps));
    return;
  }
  const bool has_draws = header.state.sampling.goal > 0;
  tell(fmt::format("note: {} is from another build of manychain ({}), so the chains warm up again{}", name,
                   header.release,
                   has_draws ? fmt::format(". They keep their {} draws each", header.clock.draws) : ""));
  if (!has_draws) saved_.reset();
}

void SavedRun::check_identity(const Header& header) const {
  const Identity& old = header.identity;
  const auto require = [&](bool same, const std::string& how) {
    if (!same) refuse(output_.checkpoint, "it was made " + how);
  };
  require(old.model == identity_.model, "from another model");
  require(old.data == identity_.data, "from other data");
  require(old.inits == identity_.inits, "from other initial values");
  for (const auto* flags : {&old.flags, &identity_.flags}) {
    for (const auto& entry : *flags) {
      const std::string then = described(old.flags, entry.first);
      const std::string now = described(identity_.flags, entry.first);
      require(then == now, fmt::format("{}, and this run is {}", then, now));
    }
  }
  require(old.watched == identity_.watched || differs_only_in_checks(header),
          "with other monitors: " + text::listed(old.watched));
  const int chains = header.shape.chains;
  const int asked = options_.chains.value_or(chains);
  require(run::chains_that_run(asked, options_.method != Method::kMcmc) == chains,
          fmt::format("with {} chains, and this run is with --chains {}", chains, asked));
}

/// Another program may check other observations of the same model. Its monitors' draws still count.
bool SavedRun::differs_only_in_checks(const Header& header) const {
  const std::vector<std::string>& old = header.identity.watched;
  const std::vector<std::string>& now = identity_.watched;
  const auto is_check = [&](const std::string& name) {
    return std::any_of(now.begin() + monitors_, now.end(),
                       [&](const std::string& own) { return own == name || own.starts_with(name + " "); });
  };
  const auto judged = std::ssize(header.state.sampling.halfway.moments);
  const int saved = header.recording.selection.values;
  return std::ssize(old) > monitors_ && std::equal(now.begin(), now.begin() + monitors_, old.begin()) &&
         is_check(old[monitors_]) && (judged == 0 || judged == monitors_ + 1) && (saved == 0 || saved == monitors_);
}

int SavedRun::carried(const Header& header) const {
  return header.identity.watched == identity_.watched ? header.shape.rows.watched : monitors_;
}

std::optional<backend::Shape> SavedRun::shape() const {
  return saved_ ? std::optional(saved_->header.shape) : std::nullopt;
}

void SavedRun::restore(run::State& state, run::Ensemble& chains) {
  const std::unique_ptr<Saved> saved = std::move(saved_);
  const std::size_t rows = chains.shape().rows.count();
  for (const run::Slab slab : chains.slabs()) chains.write(slab, saved->reader.numbers(rows * slab.count));
  chains.set_clock(saved->header.clock);
  state = std::move(saved->header.state);
  restore_draws(*saved, chains);
}

/// Old and new draws are both from the posterior, so each chain's moments simply go on. The old tallies mean nothing
/// to this program, and the new ones stand in for them.
void SavedRun::carry_draws_over(run::SamplingState& state, run::Ensemble& chains) {
  const std::unique_ptr<Saved> saved = std::move(saved_);
  const Header& header = saved->header;
  const kernels::Rows from = header.shape.rows;
  const kernels::Rows to = chains.shape().rows;
  const int count = carried(header);
  const double stretch = static_cast<double>(header.clock.draws) / static_cast<double>(chains.draws());
  for (const run::Slab slab : chains.slabs()) {
    std::vector<double> rows = chains.read(slab);
    for (std::size_t first = 0; first < rows.size(); first += to.count()) {
      const std::span<double> chain = std::span(rows).subspan(first, to.count());
      for (double& tally : chain.subspan(to.first_tally(), to.tallies)) tally *= stretch;
      const std::vector<double> old = saved->reader.numbers(from.count());
      std::fill(chain.begin() + to.first_mean(), chain.end(), kernels::kNaN);
      for (const int half : {0, 1}) {
        const auto source = std::span(old).subspan(from.first_mean() + half * from.watched, from.watched);
        const auto target = chain.subspan(to.first_mean() + half * to.watched, to.watched);
        std::ranges::copy(source.first(count), target.begin());
        target.back() = source.back();  // the log density
      }
    }
    chains.write(slab, rows);
  }
  chains.set_clock({std::max(chains.sweeps(), header.clock.sweeps), header.clock.draws});
  state = header.state.sampling;
  restore_draws(*saved, chains);
}

void SavedRun::restore_draws(Saved& saved, run::Ensemble& chains) {
  const Header& header = saved.header;
  const std::size_t each = static_cast<std::size_t>(header.places) * header.shape.chains;
  const int count = carried(header);
  for (int quantity = 0; quantity < header.shape.rows.watched; ++quantity) {
    const std::vector<double> kept = saved.reader.numbers(each);
    if (quantity < count) chains.write_kept(quantity, kept);
  }
  for (int quantity = count; quantity < chains.shape().rows.watched; ++quantity)
    chains.write_kept(quantity, std::vector(each, kernels::kNaN));
  recording_ = header.recording;
  const run::Selection& selection = recording_.selection;
  for (std::int64_t draw = 0; draw < selection.draws; ++draw)
    spool_->append(saved.reader.numbers(static_cast<std::size_t>(selection.chains) * selection.values));
}

/// A full disk must not end a long run, so a failure is only a warning until the last.
void SavedRun::offer(const run::State& state, const run::Ensemble& chains, bool is_last) {
  if (saved_) return;
  seconds_to_wait_ -= stopwatch_.lap();
  if (seconds_to_wait_ > 0 && !is_last) return;
  const bool has_warned = std::exchange(failure_, std::nullopt).has_value();
  try {
    save(state, chains);
  } catch (const MachineError& error) {
    failure_ = error.what();
  } catch (const std::bad_alloc&) {
    failure_ = "out of memory";
  }
  if (failure_ && !has_warned && !is_last) tell("warning: the checkpoint is not saved: " + *failure_);
  seconds_to_wait_ = std::max(kUsualSeconds, kRunningPerSaving * stopwatch_.lap());
  seconds_to_wait_ = output_.checkpoint_seconds.value_or(seconds_to_wait_);
}

void SavedRun::save(const run::State& state, const run::Ensemble& chains) {
  const fs::path& file = output_.checkpoint;
  const backend::Shape& shape = chains.shape();
  const auto places = static_cast<int>(std::min<std::int64_t>(shape.kept_places, chains.draws()));
  const Header header{MANYCHAIN_VERSION, identity_, program_, shape, {chains.sweeps(), chains.draws()}, places, state,
                      recording_};
  write_file(file, encode(header), [&](const PutNumbers& put) {
    for (const run::Slab slab : chains.slabs()) put(chains.read(slab));
    for (int quantity = 0; quantity < shape.rows.watched; ++quantity) put(chains.kept(quantity, places));
    if (spool_ != nullptr) put(spool_->numbers());
    if (sets_old_aside_) set_old_aside();  // only now, so that the new file has taken its permissions
  });
}

void SavedRun::set_old_aside() {
  const fs::path& file = output_.checkpoint;
  std::error_code error;
  fs::rename(output::target_of(file), previous_of(file), error);
  if (error && fs::exists(file)) throw output::write_error(previous_of(file), error.message());
  sets_old_aside_ = false;
}

void SavedRun::tell(const std::string& line) const {
  if (options_.on_message) options_.on_message(line);
}

}  // namespace manychain::checkpoint
