// Random-walk Metropolis with normal proposals. A NaN density rejects.
#pragma once

#include "kernels/math/functions.hpp"
#include "kernels/math/point.hpp"
#include "kernels/random/continuous.hpp"
#include "kernels/samplers/block_layout.hpp"
#include "kernels/samplers/leap.hpp"
#include "kernels/samplers/search.hpp"
#include "kernels/samplers/tuner.hpp"

namespace manychain::kernels {

/// One step on the real line, which tallies whether it moved.
template <class Real>
class MetropolisSearch {
 public:
  MC_FN MetropolisSearch(const Stream<Real>& stream, const Tuner<Real>& tuner, Real start)
      : stream_(stream), opening_{start}, trial_(start), tuner_(tuner) {}

  [[nodiscard]] MC_FN bool is_open() const { return is_open_; }
  [[nodiscard]] MC_FN Real trial() const { return trial_; }
  [[nodiscard]] MC_FN static Real share() { return 1; }

  MC_FN void observe(Real log_density) {
    if (has_proposed_) {
      const Mask<Real> accepted = log_density - opening_.log_density > opening_.depth;
      tuner_.count_impossible(indicator<Real>(!(log_density > -kInfinity)));
      tuner_.tally(0, indicator<Real>(accepted && trial_ != opening_.at));
      opening_.at = select(accepted, trial_, opening_.at);
      is_open_ = false;
    } else if (!opening_.observe(stream_, tuner_.settings[0], trial_, log_density)) {
      const Triple<Real> u = stream_.triple();
      trial_ = opening_.at + tuner_.settings[0] * normals_from(u.fine, u.second).first;
      opening_.depth = log(u.third);
      has_proposed_ = true;
    }
  }

  [[nodiscard]] MC_FN Real finish() const { return opening_.at; }

 private:
  Stream<Real> stream_;
  Opening<Real> opening_;
  Real trial_;
  Tuner<Real> tuner_;
  bool has_proposed_ = false;
  bool is_open_ = true;
};

template <class Real, class LogDensity>
MC_FN Real metropolis(const Stream<Real>& stream, const Tuner<Real>& tuner, const LogDensity& log_density, Real start) {
  return run_search(MetropolisSearch<Real>(stream, tuner, start), log_density);
}

/// Steps per dimension. A step costs one evaluation of the density, against about eight for a slice of one node.
constexpr int kBlockStepsPerNode = 2;

/// Several steps that move all coordinates at once, shaped by the covariance of all chains. `Coordinates` is like a
/// Point.
template <class Real, class Coordinates>
class BlockSearch {
 public:
  MC_FN BlockSearch(const Stream<Real>& stream, const Tuner<Real>& tuner, const Coordinates& start)
      : stream_(stream), uniforms_(stream.branch(1)), point_(start), trial_(start), tuner_(tuner) {}

  [[nodiscard]] MC_FN bool is_open() const { return step_ < steps(); }
  [[nodiscard]] MC_FN const Coordinates& trial() const { return trial_; }
  [[nodiscard]] MC_FN static Real share() { return 1; }

  MC_FN void observe(Real log_density) {
    if (step_ == kStart) {
      log_density_ = log_density;
      step_ = is_leap_due(stream_) ? kLeap : 0;
    } else {
      decide(log_density);
      ++step_;
    }
    if (step_ == kLeap) {
      propose_leap();
    } else if (is_open()) {
      propose();
    }
  }

  [[nodiscard]] MC_FN Coordinates finish() {
    tuner_.tally(0, acceptances_ * (1.0 / steps()));
    const BlockLayout layout{point_.size()};
    MC_UNROLL_POINT
    for (int i = 0; i < layout.size; ++i) {
      trial_.at[i] = point_.at[i] - tuner_.settings[BlockLayout::centre(i)];
      tuner_.tally(BlockLayout::centre(i), trial_.at[i]);
      MC_UNROLL_POINT
      for (int j = 0; j < layout.size; ++j) {  // a team's barriers would keep a loop up to i from being unrolled
        if (j <= i) tuner_.tally(layout.cell(i, j), trial_.at[i] * trial_.at[j]);
      }
    }
    return point_;
  }

 private:
  static constexpr int kStart = -2;
  static constexpr int kLeap = -1;

  [[nodiscard]] MC_FN int steps() const { return kBlockStepsPerNode * point_.size(); }

  MC_FN void decide(Real log_density) {
    if (step_ >= 0) tuner_.count_impossible(indicator<Real>(!(log_density > -kInfinity)));
    const Mask<Real> accepted = log_density - log_density_ > log(uniforms_.next());
    const int size = point_.size();
    MC_UNROLL_POINT
    for (int i = 0; i < size; ++i) trial_.at[i] = point_.at[i] = select(accepted, trial_.at[i], point_.at[i]);
    log_density_ = select(accepted, log_density, log_density_);
    acceptances_ = acceptances_ + indicator<Real>(accepted);
  }

  MC_FN void propose() {
    const BlockLayout layout{point_.size()};
    Pair<Real> normals{0, 0};
    MC_UNROLL_POINT
    for (int j = 0; j < layout.size; ++j) {
      if (j % 2 == 0) normals = draw_normals(stream_, step_ * layout.size + j);
      const Real push = tuner_.settings[0] * (j % 2 == 0 ? normals.first : normals.second);
      MC_UNROLL_POINT
      for (int i = j; i < layout.size; ++i)
        trial_.at[i] = multiply_add(Real(tuner_.settings[layout.cell(i, j)]), push, trial_.at[i]);
    }
  }

  /// Along one coordinate, each in its turn.
  MC_FN void propose_leap() {
    const BlockLayout layout{point_.size()};
    const auto turn = static_cast<int>(stream_.iteration / kSweepsPerLeap % layout.size);
    const Real length =
        tuner_.settings[0] * tuner_.settings[layout.cell(turn, turn)] * leap_length(leap_uniforms(stream_));
    MC_UNROLL_POINT
    for (int i = 0; i < layout.size; ++i) trial_.at[i] = trial_.at[i] + select(Mask<Real>(i == turn), length, Real(0));
  }

  Stream<Real> stream_;
  CoarseUniforms<Real> uniforms_;
  Coordinates point_;
  Coordinates trial_;
  Real log_density_ = 0;  // at the point
  Real acceptances_ = 0;
  Tuner<Real> tuner_;
  int step_ = kStart;
};

template <class Real, int Size, class LogDensity>
MC_FN Point<Real, Size> block_metropolis(const Stream<Real>& stream, const Tuner<Real>& tuner,
                                         const LogDensity& log_density, const Point<Real, Size>& point) {
  return run_search(BlockSearch<Real, Point<Real, Size>>(stream, tuner, point), log_density);
}

}  // namespace manychain::kernels
