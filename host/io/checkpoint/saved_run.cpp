#include "host/io/checkpoint/saved_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/engine/run/partition.hpp"
#include "host/engine/run/shape.hpp"
#include "host/io/output/staged.hpp"
#include "host/text/source.hpp"
#include "manychain/errors.hpp"

namespace manychain::checkpoint {
namespace {

namespace fs = std::filesystem;

constexpr double kUsualSeconds = 10;
constexpr double kRunningPerSaving = 50;

/// "with --seed 3", "without --warmup"
std::string described(const std::map<std::string, std::string>& flags, const std::string& flag) {
  const auto found = flags.find(flag);
  if (found == flags.end()) return "without " + flag;
  return found->second.empty() ? "with " + flag : fmt::format("with {} {}", flag, found->second);
}

Header read_header(const fs::path& file, const Reader& reader, const std::string& program) {
  try {
    return decode(reader.header(), program);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    refuse(file, fmt::format("its header is damaged: {}", error.what()));
  }
}

/// Those of the monitors and of the log density stay, and the witnesses between them get none.
void fit_to_witnesses(run::Halfway& halfway, std::size_t monitors, std::size_t witnesses) {
  if (halfway.moments.empty()) return;
  const std::vector<kernels::SuperchainMoments> last = halfway.moments.back();
  halfway.moments.resize(monitors);
  halfway.moments.resize(monitors + witnesses, std::vector(last.size(), kernels::SuperchainMoments{kernels::kNaN}));
  halfway.moments.push_back(last);
}

bool is_among(const std::string& name, std::span<const std::string> checks) {
  return std::ranges::any_of(checks,
                             [&](const std::string& own) { return own == name || own.starts_with(name + " "); });
}

}  // namespace

std::vector<std::string> monitors_in(const fs::path& file, const Identity& identity, std::size_t monitors) {
  Header header = read_header(file, Reader(file), "");
  std::vector<std::string>& old = header.identity.watched;
  if (header.identity.model != identity.model || header.identity.data != identity.data) return {};
  if (header.monitors > 0) {
    old.resize(header.monitors);
    return old;
  }
  // The first format does not say where its monitors end and its checks begin.
  const std::span<const std::string> now = identity.watched;
  if (old.size() >= monitors && std::ranges::equal(std::span(old).first(monitors), now.first(monitors))) return {};
  old.erase(std::ranges::find_if(old, [&](const std::string& name) { return is_among(name, now.subspan(monitors)); }),
            old.end());
  return old;
}

SavedRun::SavedRun(const Output& output, const fs::path& restores, Contents contents, const RunOptions& options)
    : file_(restores.empty() ? output.checkpoint : restores),
      bytes_(output.checkpoint_bytes),
      writes_(restores.empty() && bytes_ == nullptr),
      interval_(output.checkpoint_seconds),
      options_(options),
      contents_(std::move(contents)),
      program_(digest_of_program(contents_.job)),
      monitors_(static_cast<int>(contents_.job.names.size())),
      seconds_to_wait_(interval_.value_or(kUsualSeconds)) {
  if (bytes_ != nullptr ? !bytes_->empty() : !writes_ || (fs::exists(file_) && output.resume)) {
    open();
  } else if (fs::exists(file_) && !fs::is_empty(file_)) {
    check_replaceable(file_);
    sets_old_aside_ = true;
    tell(fmt::format("note: without --resume the run starts afresh, and the old checkpoint becomes {}",
                     previous_of(file_).string()));
  }
  if (writes_) output::remove_leftovers(file_);
}

void SavedRun::open() {
  saved_ = std::make_unique<Saved>(Saved{bytes_ != nullptr ? Reader::of_bytes(*bytes_) : Reader(file_), {}});
  const Header& header = saved_->header = read_header(file_, saved_->reader, program_);
  check_identity(header);
  if (header.program != program_) return open_other_program();
  for (int chain = 0; chain < header.shape.chains; ++chain)
    static_cast<void>(saved_->reader.numbers(count_elements(header.unknowns)));
  tell(fmt::format("note: resuming from {} at sweep {}", name_of(file_), header.clock.sweeps));
}

/// Chains that were saved in warm-up go on if they are the explorers, or already those that were asked for.
void SavedRun::open_other_program() {
  const Header& header = saved_->header;
  const bool has_draws = header.state.sampling.goal > 0 && header.clock.draws > 0;
  const int chains = header.shape.chains;
  tell(fmt::format("note: {} is from another build of manychain ({}), so the chains warm up again{}", name_of(file_),
                   header.release,
                   has_draws ? fmt::format(". They keep their {} draws each", header.clock.draws) : ""));
  OtherChains other{
      {header.shape, header.clock.sweeps, {}, has_draws || chains != run::kExplorers}, header.unknowns, {}};
  for (int chain = 0; chain < chains && !header.unknowns.empty(); ++chain)
    other.elements.push_back(saved_->reader.numbers(count_elements(header.unknowns)));
  // Fresh starts need the sweeps without leaps.
  if (other.elements.empty()) other.handover.sweeps = 0;
  const bool are_scouts = chains > run::kExplorers && header.shape.superchains == chains && options_.chains != chains;
  if (has_draws || (!other.elements.empty() && !are_scouts)) other_chains_ = std::move(other);
  if (!has_draws) saved_.reset();
}

void SavedRun::check_identity(const Header& header) const {
  const Identity& old = header.identity;
  const auto require = [&](bool same, const std::string& how) {
    if (!same) refuse(file_, "it was made " + how);
  };
  require(old.model == contents_.identity.model, "from another model");
  require(old.data == contents_.identity.data, "from other data");
  require(old.inits == contents_.identity.inits, "from other initial values");
  for (const auto* flags : {&old.flags, &contents_.identity.flags}) {
    for (const auto& entry : *flags) {
      const std::string then = described(old.flags, entry.first);
      const std::string now = described(contents_.identity.flags, entry.first);
      require(then == now, fmt::format("{}, and this run is {}", then, now));
    }
  }
  require(old.watched == contents_.identity.watched || differs_only_in_checks(header),
          "with other monitors: " + text::listed(old.watched));
  const bool are_final = header.state.asked_chains == 0 || header.state.sampling.goal > 0;
  const int chains =
      are_final ? header.shape.chains : run::chains_that_run(header.state.asked_chains, weighs_draws(options_.method));
  const int asked = options_.chains.value_or(chains);
  require(run::chains_that_run(asked, weighs_draws(options_.method)) == chains,
          fmt::format("with {} chains, and this run is with --chains {}", chains, asked));
}

/// Another program may check other observations of the same model. Its monitors' draws still count.
bool SavedRun::differs_only_in_checks(const Header& header) const {
  const std::vector<std::string>& old = header.identity.watched;
  const std::vector<std::string>& now = contents_.identity.watched;
  const auto judged = std::ssize(header.state.sampling.halfway.moments) - std::ssize(header.witnesses);
  const int saved = header.recording.selection.values;
  return std::ssize(old) > monitors_ && std::equal(now.begin(), now.begin() + monitors_, old.begin()) &&
         is_among(old[monitors_], std::span(now).subspan(monitors_)) && (judged <= 0 || judged == monitors_ + 1) &&
         (saved == 0 || saved == monitors_);
}

std::vector<int> SavedRun::places_now(const Header& header) const {
  const run::Job& job = contents_.job;
  const int shared = header.identity.watched == contents_.identity.watched ? job.first_witness() : monitors_;
  std::vector<int> places = run::counting(0, shared);
  places.resize(header.identity.watched.size(), -1);
  for (std::size_t i = 0; i < header.witnesses.size(); ++i) {
    const bool is_same = i < job.witnesses.size() && job.witnesses[i] == header.witnesses[i];
    places.push_back(is_same ? job.first_witness() + static_cast<int>(i) : -1);
  }
  places.push_back(job.rows.watched - 1);  // the log density
  return places;
}

std::optional<backend::Shape> SavedRun::shape() const {
  return saved_ && saved_->header.program == program_ ? std::optional(saved_->header.shape) : std::nullopt;
}

bool SavedRun::was_on_gpu() const { return saved_ && saved_->header.state.warmup.belongs_on_gpu; }

int SavedRun::rungs() const { return saved_ ? saved_->header.state.warmup.rungs : 1; }

std::int64_t SavedRun::draws_to_carry() const {
  return saved_ && saved_->header.program != program_ ? saved_->header.clock.draws : 0;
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
  const std::vector<int> places = places_now(header);
  const double stretch = static_cast<double>(header.clock.draws) / static_cast<double>(chains.draws());
  for (const run::Slab slab : chains.slabs()) {
    std::vector<double> rows = chains.read(slab);
    for (std::size_t first = 0; first < rows.size(); first += to.count()) {
      const std::span<double> chain = std::span(rows).subspan(first, to.count());
      for (double& tally : chain.subspan(to.first_tally(), to.tallies)) tally *= stretch;
      const std::vector<double> old = saved->reader.numbers(from.count());
      std::fill(chain.begin() + to.first_mean(), chain.end(), kernels::kNaN);
      for (int i = 0; i < from.watched; ++i) {
        if (places[i] < 0) continue;
        chain[to.first_mean() + places[i]] = old[from.first_mean() + i];
        chain[to.first_squares() + places[i]] = old[from.first_squares() + i];
      }
    }
    chains.write(slab, rows);
  }
  chains.set_clock({std::max(chains.sweeps(), header.clock.sweeps), header.clock.draws});
  state = header.state.sampling;
  for (run::Halfway* halfway : {&state.halfway, &state.later})
    fit_to_witnesses(*halfway, monitors_, contents_.job.witnesses.size());
  restore_draws(*saved, chains);
  contents_.recording.sequel.values.clear();
}

void SavedRun::reject_carried_draws(const std::vector<std::string>& names) {
  sets_old_aside_ = writes_;
  tell(fmt::format("warning: the draws in {} differ from new ones in {}, so they do not count{}", name_of(file_),
                   text::listed(names),
                   writes_ ? fmt::format(". The file becomes {}", previous_of(file_).string()) : ""));
}

void SavedRun::restore_draws(Saved& saved, run::Ensemble& chains) {
  const Header& header = saved.header;
  const std::vector<int> places = places_now(header);
  for (const backend::Series series : {backend::Series::kDraws, backend::Series::kMarks}) {
    const std::size_t each =
        static_cast<std::size_t>(series == backend::Series::kDraws ? header.places : header.mark_places) *
        header.shape.chains;
    std::vector<bool> is_saved(chains.shape().rows.watched);
    for (const int place : places) {
      const std::vector<double> kept = saved.reader.numbers(each);
      if (place < 0 || each == 0) continue;
      chains.write_kept(place, kept, series);
      is_saved[place] = true;
    }
    for (int place = 0; place < std::ssize(is_saved) && each > 0; ++place) {
      if (!is_saved[place]) chains.write_kept(place, std::vector(each, kernels::kNaN), series);
    }
  }
  contents_.recording = header.recording;
  const run::Selection& selection = header.recording.selection;
  for (std::int64_t draw = 0; draw < selection.draws; ++draw)
    contents_.spool->append(saved.reader.numbers(static_cast<std::size_t>(selection.chains) * selection.values));
}

bool SavedRun::is_due() { return (seconds_to_wait_ -= stopwatch_.lap()) <= 0 && writes_ && !saved_; }

/// A full disk must not end a long run, so a failure is only a warning until the last.
void SavedRun::save(const run::State& state, const run::Ensemble& chains, bool is_last) {
  if (saved_ || (!writes_ && bytes_ == nullptr)) return;
  static_cast<void>(stopwatch_.lap());
  const bool has_warned = std::exchange(failure_, std::nullopt).has_value();
  try {
    if (bytes_ != nullptr) {
      *bytes_ = bytes_of_run(contents_, state, chains);
    } else {
      write_run(file_, contents_, state, chains, [&] {
        if (sets_old_aside_) set_aside(file_);  // only now, so that the new file has taken its permissions
        sets_old_aside_ = false;
      });
    }
  } catch (const MachineError& error) {
    failure_ = error.what();
  } catch (const std::bad_alloc&) {
    failure_ = "out of memory";
  }
  if (failure_ && !has_warned && !is_last) tell("warning: the checkpoint is not saved: " + *failure_);
  seconds_to_wait_ = interval_.value_or(std::max(kUsualSeconds, kRunningPerSaving * stopwatch_.lap()));
}

void SavedRun::tell(const std::string& line) const {
  if (options_.on_message) options_.on_message(line);
}

}  // namespace manychain::checkpoint
