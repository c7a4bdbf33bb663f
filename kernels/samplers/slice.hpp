#pragma once

#include "kernels/samplers/leap.hpp"
#include "kernels/samplers/search.hpp"
#include "kernels/samplers/tuner.hpp"

namespace manychain::kernels {

/// One slice update (Neal 2003) on the real line, of the lanes that have not `settled` on `found` in another way. It
/// tallies the distance moved.
///
/// Stepping left, stepping right and shrinking are all rounds of one kind, so lanes in different phases share each
/// evaluation. Every lane takes one step per round and numbers are addressed by round, so a chain never depends on
/// its neighbours. A lane that meets the bound on rounds stays put; its interval is then far below any usable width.
template <class Real>
class SliceSearch {
 public:
  MC_FN SliceSearch(const Stream<Real>& stream, const Tuner<Real>& tuner, Real start, Mask<Real> settled, Real found)
      : stream_(stream),
        uniforms_(stream.branch(1)),
        opening_{start},
        start_(start),
        trial_(start),
        found_(found),
        searching_(!settled),
        tuner_(tuner),
        is_open_(any_lane(searching_)) {}

  [[nodiscard]] MC_FN bool is_open() const { return is_open_; }
  [[nodiscard]] MC_FN Real trial() const { return trial_; }
  [[nodiscard]] MC_FN Real share() const { return select(searching_, Real(round_ < 0 ? 1 : kWaiting), Real(0)); }

  MC_FN void observe(Real log_density) {
    if (round_ >= 0) {
      adjust_interval(log_density);
    } else if (opening_.observe(stream_, width(), trial_, log_density)) {
      return;
    } else {
      place_interval();
    }
    is_open_ = ++round_ < kMaxRounds && any_lane(searching_);
    if (!is_open_) return;
    trial_ =
        select(left_steps_ > 0, left_, select(right_steps_ > 0, right_, left_ + uniforms_.next() * (right_ - left_)));
  }

  [[nodiscard]] MC_FN Real finish() const {
    tuner_.count_impossible(impossible_);
    tuner_.tally(0, abs(found_ - start_));
    return found_;
  }

 private:
  static constexpr int kSteps = 10;
  static constexpr int kMaxRounds = 200;
  /// Chains in lock step wait for the slowest, which takes about so many times their own rounds.
  static constexpr double kWaiting = 1.5;

  [[nodiscard]] MC_FN double width() const { return tuner_.settings[0]; }

  MC_FN void place_interval() {
    const Triple<Real> u = stream_.triple();
    opening_.depth = log(u.fine);
    left_ = opening_.at - width() * u.second;
    right_ = left_ + width();
    left_steps_ = floor((kSteps + 1) * u.third);
    right_steps_ = kSteps - left_steps_;
    found_ = select(searching_, opening_.at, found_);
  }

  MC_FN void adjust_interval(Real log_density) {
    const Mask<Real> going_left = left_steps_ > 0;
    const Mask<Real> going_right = !going_left && right_steps_ > 0;
    const Mask<Real> shrinking = !going_left && !going_right;
    // A difference, because a huge log density would swallow the depth. NaN is outside.
    const Mask<Real> inside = log_density - opening_.log_density > opening_.depth;
    impossible_ = select(searching_ && shrinking && !(log_density > -kInfinity), impossible_ + 1, impossible_);

    left_ = select(going_left && inside, left_ - width(), select(shrinking && trial_ < opening_.at, trial_, left_));
    right_ =
        select(going_right && inside, right_ + width(), select(shrinking && trial_ >= opening_.at, trial_, right_));
    left_steps_ = select(inside, left_steps_ - 1, Real(0));
    right_steps_ = select(going_right, select(inside, right_steps_ - 1, Real(0)), right_steps_);
    const Mask<Real> accepted = searching_ && shrinking && inside;
    found_ = select(accepted, trial_, found_);
    searching_ = searching_ && !accepted;
  }

  Stream<Real> stream_;
  CoarseUniforms<Real> uniforms_;
  Opening<Real> opening_;
  Real start_;
  Real trial_;
  Real found_;
  Real left_ = 0;
  Real right_ = 0;
  Real left_steps_ = 0;
  Real right_steps_ = 0;
  Real impossible_ = 0;  // trials that had no density
  Mask<Real> searching_;
  Tuner<Real> tuner_;
  int round_ = -1;
  bool is_open_;
};

template <class Real, class LogDensity>
MC_FN Real slice_unless(const Stream<Real>& stream, const Tuner<Real>& tuner, const LogDensity& log_density, Real start,
                        Mask<Real> settled, Real found) {
  return run_search(SliceSearch<Real>(stream, tuner, start, settled, found), log_density);
}

template <class Real, class LogDensity>
MC_FN Real slice(const Stream<Real>& stream, const Tuner<Real>& tuner, const LogDensity& log_density, Real start) {
  return slice_unless(stream, tuner, log_density, start, Mask<Real>(false), start);
}

}  // namespace manychain::kernels
