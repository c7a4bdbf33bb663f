// A Metropolis-Hastings flip of indicators, whose coefficients are drawn afresh from a normal that is fitted to their
// conditional.
#pragma once

#include "kernels/math/functions.hpp"
#include "kernels/random/continuous.hpp"
#include "kernels/samplers/laplace_fit.hpp"
#include "kernels/samplers/search.hpp"

namespace manychain::kernels {

constexpr int kMostRedrawn = 6;

/// In a trial and in the result, the first coordinate is 0 for the indicators as they are, and 1 for them flipped. The
/// coefficients follow it. At the start, its bits say which coefficients are worth starting a fit from; the others
/// start from 0. The fit for the way back starts likewise from the proposal, which keeps the move reversible.
template <class Real, class Coordinates, int Most>
class FlipSearch {
 public:
  MC_FN FlipSearch(const Stream<Real>& stream, const Coordinates& start)
      : stream_(stream), point_(start), trial_(start) {
    begin_fit();
  }

  [[nodiscard]] MC_FN bool is_open() const { return side_ >= 0; }
  [[nodiscard]] MC_FN const Coordinates& trial() const { return trial_; }
  [[nodiscard]] MC_FN Real share() const { return is_fitting_ ? indicator<Real>(!fit_.is_settled()) : Real(1); }

  MC_FN void observe(Real log_density) {
    if (!is_fitting_) return weigh(log_density);
    is_fitting_ = !fit_.observe(log_density);
    if (is_fitting_) return follow_fit();
    Vector point{};
    for_each([&](int i) { point.at[i] = side_ == 0 ? point_.at[1 + i] : draw_normals(stream_, 1 + i).first; });
    const Real log_proposal = fit_.log_density(side_ == 0 ? fit_.to_normals(point) : point);
    log_ratio_ = select(is_finite(log_proposal), side_ == 0 ? log_ratio_ + log_proposal : -log_proposal, Real(kNaN));
    if (side_ == 1) point = proposal_ = fit_.from_normals(point);
    for_each([&](int i) { trial_.at[1 + i] = point.at[i]; });
  }

  [[nodiscard]] MC_FN Coordinates finish() const { return point_; }

 private:
  using Vector = Point<Real, Most>;

  /// Of the coefficients.
  template <class Visit>
  MC_FN void for_each(const Visit& visit) const {
    MC_UNROLL_POINT
    for (int i = 0; i < Most; ++i) {
      if (i + 1 < point_.size()) visit(i);
    }
  }

  MC_FN void follow_fit() {
    for_each([&](int i) { trial_.at[1 + i] = fit_.trial(i); });
  }

  /// From the latest trial.
  MC_FN void begin_fit() {
    Vector start{};
    Real bits = point_.at[0];
    for_each([&](int i) {
      const Real higher = floor(0.5 * bits);
      start.at[i] = select(bits > 2 * higher, trial_.at[1 + i], Real(0));
      bits = higher;
    });
    is_fitting_ = true;
    fit_.begin(start, point_.size() - 1);
    trial_.at[0] = side_;
    follow_fit();
  }

  /// By Barker's rule, since Metropolis's would flip an indicator of even odds in every sweep.
  MC_FN void weigh(Real log_density) {
    if (--side_ == 0) {
      log_ratio_ = select(log_density < kInfinity, log_ratio_ + log_density, Real(kNaN));
      return begin_fit();
    }
    const Real u = stream_.uniform();
    Mask<Real> accepted = log(u / (1 - u)) < log_ratio_ - log_density;
    for_each([&](int i) { accepted = accepted && is_finite(proposal_.at[i]); });
    point_.at[0] = indicator<Real>(accepted);
    for_each([&](int i) { point_.at[1 + i] = select(accepted, proposal_.at[i], point_.at[1 + i]); });
  }

  Stream<Real> stream_;
  Coordinates point_;
  Coordinates trial_;
  Vector proposal_{};
  LaplaceFit<Real, Most> fit_;
  Real log_ratio_ = 0;
  int side_ = 1;
  bool is_fitting_ = true;
};

template <class Real, int Size, class LogDensity>
MC_FN Point<Real, Size> flip_and_redraw(const Stream<Real>& stream, const LogDensity& log_density,
                                        const Point<Real, Size>& point) {
  return run_search(FlipSearch<Real, Point<Real, Size>, Size - 1>(stream, point), log_density);
}

}  // namespace manychain::kernels
