// Monte Carlo methods for a density written in C++. The same source runs on a GPU when nvcc compiles it, and on SIMD
// lanes when g++ or clang does. Each function throws InputError or MachineError, and may be called from any thread.
//
// A target is a struct like this one. `Real` and MANYCHAIN_FN are explained in real.hpp. Its members may be plain
// numbers and manychain::Data, but no pointers or containers, which a GPU could not read.
//
//   struct Target {
//     static constexpr int kDimension = 2;
//
//     /// The log density, up to a constant. -kInfinity or NaN rules the point out.
//     template <class Real>
//     MANYCHAIN_FN Real operator()(const Vector<Real, 2>& x) const;
//
//     // The rest is optional.
//
//     /// Where coordinate i lies, such as {.lower = 0}. The ends count, and the log density needs no Jacobian.
//     MANYCHAIN_FN Bounds bounds(int i) const;
//
//     /// Functions to summarise after the coordinates: one Real, or a Vector of any size.
//     template <class Real>
//     MANYCHAIN_FN Vector<Real, 3> expectations(const Vector<Real, 2>& x) const;
//
//     /// One for each coordinate, and then each function. The defaults are x[0], x[1], f[0], ...
//     std::vector<std::string> names() const;
//
//     /// A dispersed start. The default is uniform on (-2, 2), mapped into the bounds.
//     template <class Real>
//     Vector<Real, 2> start(Random<Real>& random) const;
//   };
#pragma once

#include "manychain/data.hpp"
#include "manychain/detail/ladder.hpp"
#include "manychain/detail/request.hpp"

namespace manychain {

/// A sweep of `metropolis` takes this many steps for each dimension, and every eighth also tries one long jump.
inline constexpr int kMetropolisStepsPerDimension = kernels::kBlockStepsPerNode;

/// Random-walk Metropolis, whose Gaussian proposal is fitted to the covariance of all chains during warm-up.
template <class Target>
[[nodiscard]] Summary metropolis(const Target& target, const RunOptions& options = {}) {
  static_assert(detail::Program<Target>::kHasDensity,
                "the target needs a const operator() of a Vector<Real, kDimension>");
  const detail::Metropolis<Target> program{{{target}}};
  return detail::run_chains(detail::request_of(detail::Algorithm::kMetropolis, program), program, options);
}

/// Metropolis-Hastings, one step per sweep, with a proposal that need not be symmetric:
///
/// @code
/// template <class Real> MANYCHAIN_FN Vector<Real, N> draw(const Vector<Real, N>& from, Random<Real>& random) const;
/// template <class Real> MANYCHAIN_FN Real log_density(const Vector<Real, N>& to, const Vector<Real, N>& from) const;
/// @endcode
template <class Target, class Proposal>
[[nodiscard]] Summary metropolis_hastings(const Target& target, const Proposal& proposal,
                                          const RunOptions& options = {}) {
  const detail::Hastings<Target, Proposal> program{{target}, proposal};
  return detail::run_chains(detail::request_of(detail::Algorithm::kHastings, program), program, options);
}

/// Gibbs sampling in the order of `options.scan`. The target draws coordinate i given the others:
///
/// @code
/// template <class Real> MANYCHAIN_FN Real conditional(int i, const Vector<Real, N>& x, Random<Real>& random) const;
/// @endcode
///
/// It then needs no log density. If it also has `MANYCHAIN_FN bool has_conditional(int i) const`, the coordinates
/// without one get tuned Metropolis steps on the log density. It throws InputError if a conditional draws a value that
/// is not finite or lies beyond the bounds.
template <class Target>
[[nodiscard]] Summary gibbs(const Target& target, const RunOptions& options = {}) {
  const detail::Gibbs<Target> program{{target}, options.scan == Scan::kRandom};
  detail::Request request = detail::request_of(detail::Algorithm::kGibbs, program);
  for (int i = 0; i < Target::kDimension; ++i) {
    if (program.walks(i)) request.on_line.push_back(i);
  }
  return detail::run_chains(request, program, options);
}

/// Hamiltonian Monte Carlo. Warm-up tunes the step size, the trajectory's length and the mass matrix. An
/// unstable trajectory is tried again with shorter steps, and a run in which one still diverges has not converged. The
/// gradient is found by forward differentiation, in one pass of the functor for every eight dimensions, unless the
/// target has its own:
///
/// @code
/// template <class Real> MANYCHAIN_FN Vector<Real, N> gradient(const Vector<Real, N>& x) const;
/// @endcode
template <class Target>
[[nodiscard]] Summary hamiltonian(const Target& target, const RunOptions& options = {}) {
  const detail::Hamiltonian<Target> program{{{target}}};
  return detail::run_chains(detail::request_of(detail::Algorithm::kHamiltonian, program), program, options);
}

/// Parallel tempering, for a posterior with several modes. In place of one log density, the target has:
///
/// @code
/// template <class Real> MANYCHAIN_FN Real log_prior(const Vector<Real, N>& x) const;
/// template <class Real> MANYCHAIN_FN Real log_likelihood(const Vector<Real, N>& x) const;
/// template <class Real> MANYCHAIN_FN Vector<Real, N> draw_prior(Random<Real>& random) const;
/// @endcode
///
/// With `options.evidence`, `log_evidence` is the logarithm of the likelihood's mean under those draws.
template <class Target>
[[nodiscard]] Summary tempering(const Target& target, const RunOptions& options = {}) {
  const detail::Tempered<Target> program{{{{target}}}};
  return detail::run_chains(detail::request_of(detail::Algorithm::kTempering, program), program, options);
}

/// Sequential Monte Carlo from the prior, for the same kind of target.
template <class Target>
[[nodiscard]] Summary smc(const Target& target, const RunOptions& options = {}) {
  const detail::Tempered<Target> program{{{{target}}}};
  return detail::run_chains(detail::request_of(detail::Algorithm::kSmc, program), program, options);
}

/// Plain Monte Carlo. The source is like a target, but in place of a log density it has:
///
/// @code
/// template <class Real> MANYCHAIN_FN Vector<Real, N> draw(Random<Real>& random) const;
/// @endcode
///
/// A run has not converged if a value never varies, or if its variance rests on a few draws, as that of a rare event
/// or a heavy tail does.
template <class Source>
[[nodiscard]] Summary monte_carlo(const Source& source, const RunOptions& options = {}) {
  const detail::MonteCarlo<Source> program{{source}};
  return detail::run(detail::request_of(detail::Algorithm::kMonteCarlo, program), options);
}

/// Self-normalised importance sampling. The proposal has:
///
/// @code
/// template <class Real> MANYCHAIN_FN Vector<Real, N> draw(Random<Real>& random) const;
/// template <class Real> MANYCHAIN_FN Real log_density(const Vector<Real, N>& x) const;
/// @endcode
///
/// If that density is normalised, `log_evidence` is the logarithm of the target's integral. A run whose weights have
/// collapsed onto a few draws has not converged.
template <class Target, class Proposal>
[[nodiscard]] Summary importance(const Target& target, const Proposal& proposal, const RunOptions& options = {}) {
  const detail::Weighted<Target, Proposal, false> program{{target}, proposal, 0};
  return detail::run(detail::request_of(detail::Algorithm::kImportance, program), options);
}

/// Rejection sampling, with a proposal as for `importance`. `log_bound` must be at least the target's log density
/// minus the proposal's, everywhere; it throws InputError if a draw shows that it is not. A run that accepts too few
/// draws has not converged.
template <class Target, class Proposal>
[[nodiscard]] Summary rejection(const Target& target, const Proposal& proposal, double log_bound,
                                const RunOptions& options = {}) {
  const detail::Weighted<Target, Proposal, true> program{{target}, proposal, log_bound};
  detail::Request request = detail::request_of(detail::Algorithm::kRejection, program);
  request.log_bound = log_bound;
  return detail::run(request, options);
}

}  // namespace manychain
