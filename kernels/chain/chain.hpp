// A chain's view of its values, the tables and its random numbers. With packs, "a chain" is one per lane.
#pragma once

#include "kernels/chain/launch.hpp"
#include "kernels/random/continuous.hpp"
#include "kernels/random/shuffle.hpp"
#include "kernels/samplers/tuner.hpp"

namespace manychain::kernels {

/// Reads operands. One from 0 up is a row of the chain; one below 0 is the constant ~operand.
template <class Real>
struct Operands {
  static constexpr Offset kStride = kRowStride<Real>;

  const double* rows;
  const double* constants;  // null makes them all 0, as their slopes are

  [[nodiscard]] MC_FN double constant(int operand) const { return constants != nullptr ? constants[~operand] : 0; }

  MC_FN Real operator[](int operand) const {
    return operand >= 0 ? Lanes<Real>::load(rows + operand * kStride) : Real(constant(operand));
  }
};

template <class Real>
struct List {
  using Element = Real;

  Operands<Real> values;
  const int* entry;  // the size, then the operands
  int shift = 0;     // 1 or 2 reads the logarithms that follow each of them

  [[nodiscard]] MC_FN int size() const { return entry[0]; }
  [[nodiscard]] MC_FN int operand(int i) const { return entry[1 + i] + shift; }
  MC_FN Real operator[](int i) const { return values[operand(i)]; }

  [[nodiscard]] MC_FN Real gather(Real position) const {
    return Lanes<Real>::map(position, [&](double i, int lane) {
      const int chosen = operand(static_cast<int>(i));
      return chosen >= 0 ? values.rows[chosen * Operands<Real>::kStride + lane] : values.constant(chosen);
    });
  }
};

/// Where a row's adjoint is summed. A constant has none.
template <class Real>
struct AdjointRow {
  double* rows;
  int row;
  bool exists;
  TeamView team;

  [[nodiscard]] MC_FN double* address() const { return rows + row * kRowStride<Real>; }
  MC_FN void add(Real amount) const { team->add(rows, row, exists, amount); }
  /// The sum, which then starts again.
  [[nodiscard]] MC_FN Real take() const { return team->template take<Real>(address()); }
};

template <class Real>
struct Adjoints {
  double* rows;
  TeamView team;

  [[nodiscard]] MC_FN AdjointRow<Real> of_row(int row) const { return {rows, row, true, team}; }
  [[nodiscard]] MC_FN AdjointRow<Real> of_operand(int operand) const { return {rows, operand, operand >= 0, team}; }
  MC_FN void operator()(const List<Real>& list, int i, Real amount) const { of_operand(list.operand(i)).add(amount); }
};

template <class Real>
class Chain {
 public:
  MC_FN Chain(const Launch& launch, int first_chain)
      : rows_(launch.state + launch.rows.position(kStride, first_chain, 0)),
        reals_(launch.reals),
        indices_(launch.indices),
        settings_(launch.settings),
        first_tally_(launch.rows.first_tally()),
        numbers_(Lanes<Real>::count_from(launch.chains_before + first_chain, launch.chains_before + launch.chains - 1)),
        seed_(launch.seed) {
    team.join(launch, first_chain);
  }

  MC_FN void begin_sweep(Word iteration, bool begins_stretch = true) {
    begins_stretch_ = begins_stretch;
    work_ = 0;
    own_work_ = 0;
    iteration_ = iteration;
    spare_site_ = -1;
  }

  /// Turns to another rung of a ladder, each of which has so many rows and settings, and random numbers of its own.
  MC_FN void climb(int rungs, int rows, int settings) {
    constexpr Wide kOddStep = 0xD1B54A32D192ED03;
    rows_ += static_cast<Offset>(rungs) * rows * kStride;
    first_tally_ += rungs * (settings - rows);
    settings_ += static_cast<Offset>(rungs) * settings;
    seed_ += static_cast<Wide>(rungs) * kOddStep;
    spare_site_ = -1;
    team.climb(static_cast<Offset>(rungs) * rows);
  }

  /// Turns to other random numbers at all sites, until the opposite call. A site that draws twice in a sweep needs
  /// them.
  MC_FN void shift_seed(int steps) {
    constexpr Wide kOddStep = 0x8CB92BA72F3D8DD7;
    seed_ += static_cast<Wide>(steps) * kOddStep;
    spare_site_ = -1;
  }

  /// Only between stretches does the host change the settings or the values.
  [[nodiscard]] MC_FN bool begins_stretch() const { return begins_stretch_; }

  /// Adds to the operations of this sweep. All counts are multiples of a half, so their sum is exact in any order.
  /// Of the threads that do the same, the one that writes counts.
  MC_FN void count(double operations) { work_ += team.own(operations); }
  /// The same for a number that differs between lanes.
  MC_FN void count_own(Real operations) { own_work_ = own_work_ + team.own(operations); }
  /// Of the operations since `common_work()` was `before`, each lane keeps only its share.
  MC_FN void apportion(double before, Real share) {
    own_work_ = own_work_ + share * (work_ - before);
    work_ = before;
  }
  [[nodiscard]] MC_FN double common_work() const { return work_; }
  [[nodiscard]] MC_FN Real work() const { return own_work_ + work_; }

  /// A copy of a chain counts apart, and the original then takes its counts.
  MC_FN void forget_work() {
    work_ = 0;
    own_work_ = 0;
  }
  MC_FN void add_work(double common, Real all) {
    work_ += common;
    own_work_ = own_work_ + (all - common);
  }

#if defined(__CUDACC_RTC__)
  /// For a copy that has come from another unit, where the compiler cannot see what it points to.
  MC_FN void arrive() {
    __builtin_assume(__isGlobal(rows_));
    __builtin_assume(__isGlobal(reals_));
    __builtin_assume(__isGlobal(indices_));
    __builtin_assume(__isGlobal(settings_));
    spare_site_ = -1;
    spare_normal_ = 0;
    forget_work();
  }
#endif

  [[nodiscard]] MC_FN const double* reals(int table) const { return fixed(reals_ + indices_[table]); }
  [[nodiscard]] MC_FN const int* indices(int table) const { return fixed(indices_ + indices_[table]); }

  [[nodiscard]] MC_FN Real load(int row) const { return Lanes<Real>::load(rows_ + row * kStride); }
  MC_FN void store(int row, Real value) const { team.store(rows_ + row * kStride, value); }

  [[nodiscard]] MC_FN Operands<Real> values() const { return {rows_, reals(kConstantsTable)}; }
  /// The derivatives of the values with respect to the node being updated, which lie `offset` rows further on.
  [[nodiscard]] MC_FN Operands<Real> slopes(int offset) const { return {rows_ + offset * kStride, nullptr}; }

  [[nodiscard]] MC_FN Adjoints<Real> adjoints(int offset) const { return {rows_ + offset * kStride, team.view()}; }

  [[nodiscard]] MC_FN Tuner<Real> tuner(int first) const {
    return {settings_ + first, rows_ + (first_tally_ + first) * kStride, nullptr, team.view()};
  }

  [[nodiscard]] MC_FN Stream<Real> stream(int site) const {
    return {numbers_, seed_, iteration_, static_cast<Word>(site)};
  }

  /// A site's standard normal. Sites 2k and 2k + 1 share a block, on a path that site k's own draw never takes.
  MC_FN Real normal(int site) {
    if (site == spare_site_) return spare_normal_;
    const Pair<Real> normals =
        draw_normals(Stream<Real>{numbers_, seed_, iteration_, static_cast<Word>(site / 2), kPathOfNormals});
    spare_site_ = site ^ 1;
    spare_normal_ = site % 2 == 0 ? normals.second : normals.first;
    return site % 2 == 0 ? normals.first : normals.second;
  }

  /// A uniform that is independent of the sampler at `site`, to spread a whole number over [x, x + 1).
  [[nodiscard]] MC_FN Real jitter(int site) const { return open_unit(stream(site).branch(2).block(0).x); }

  /// Where the share of `count` updates begins that falls to this sweep, or with `next` where it ends.
  [[nodiscard]] MC_FN int first_of_turn(int count, int turns, int next) const {
    return static_cast<int>(static_cast<Offset>(count) * (iteration_ % turns + next) / turns);
  }

  /// This sweep's order of updates. All chains share it, because lanes run in lock step.
  [[nodiscard]] MC_FN Shuffle shuffle(int size) const {
    return {Stream<double>{0, seed_, iteration_, static_cast<Word>(kShuffleSite)}.block(0), size};
  }

  Team team;

 private:
  static constexpr Offset kStride = Operands<Real>::kStride;

  double* rows_;
  const double* reals_;
  const int* indices_;
  const double* settings_;
  int first_tally_;
  typename Lanes<Real>::Words numbers_;  // lanes that pad the last pack mirror the last chain, so need no saving
  Wide seed_;
  Word iteration_ = 0;
  bool begins_stretch_ = true;
  double work_ = 0;
  int spare_site_ = -1;
  Real spare_normal_ = 0;
  Real own_work_ = 0;
};

}  // namespace manychain::kernels
