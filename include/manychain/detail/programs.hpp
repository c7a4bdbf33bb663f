// One sweep of each method, for kernels::advance.
#pragma once

#include "manychain/detail/run.hpp"
#include "manychain/detail/target.hpp"
// After target.hpp, which sets the width of a pack.
#include "kernels/samplers/hmc_retries.hpp"

namespace manychain::detail {

/// A program whose chains move on the real line, where the kernels' samplers work.
template <class Target>
struct OnTheLine : Program<Target> {
  using Shared = Program<Target>;
  static constexpr int kSize = Shared::kSize;

  template <class Real, class Base>
  [[nodiscard]] MC_FN static Vector<Real, kSize> wrapped(const kernels::Point<Base, kSize>& point) {
    Vector<Real, kSize> y;
    MC_UNROLL
    for (int i = 0; i < kSize; ++i) y[i].value = point.at[i];
    return y;
  }

  template <class Base>
  [[nodiscard]] MC_FN static kernels::Point<Base, kSize> position(const kernels::Chain<Base>& chain,
                                                                  int first_row = Shared::kLineRow) {
    kernels::Point<Base, kSize> point;
    MC_UNROLL
    for (int i = 0; i < kSize; ++i) point.at[i] = chain.load(first_row + i);
    return point;
  }

  template <class Base>
  MC_FN void move_to(const kernels::Chain<Base>& chain, const kernels::Point<Base, kSize>& point) const {
    Number<Base> unused = 0;
    Shared::store(chain, wrapped<Number<Base>>(point), Shared::kLineRow);
    Shared::store(chain, this->constrained(wrapped<Number<Base>>(point), unused));
  }
};

template <class Target>
struct Metropolis : OnTheLine<Target> {
  template <class Base>
  MC_FN void sweep(kernels::Chain<Base>& chain) const {
    const auto log_target = [&](const kernels::Point<Base, Target::kDimension>& point) {
      return this->density_on_line(this->template wrapped<Number<Base>>(point)).value;
    };
    this->move_to(chain, kernels::block_metropolis(chain.stream(0), chain.tuner(0), log_target, this->position(chain)));
  }
};

template <class Target>
struct Hamiltonian : OnTheLine<Target> {
  static constexpr int kSize = Target::kDimension;
  // Derivatives per pass of the functor. More would spill registers.
  static constexpr int kPasses = (kSize + 7) / 8;
  static constexpr int kPerPass = (kSize + kPasses - 1) / kPasses;

  static constexpr int kHmcRow = Program<Target>::kLineRow + kSize;

  template <class Base>
  MC_FN void sweep(kernels::Chain<Base>& chain) const {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array has no device functions
    const int table[kernels::HmcTable::kMembers] = {kSize, kSize <= kMostDenseCoordinates ? kSize : 0, kHmcRow};
    kernels::RetryingHmc<Base>(chain, table).sweep(*this, this->kLineRow);
    this->move_to(chain, this->position(chain));
  }

  /// A pass of the functor does the work of all three.
  template <class Base>
  MC_FN void hmc_place(const kernels::Chain<Base>& /*chain*/) const {}
  template <class Base>
  MC_FN void hmc_log_density(const kernels::Chain<Base>& /*chain*/) const {}
  template <class Base>
  MC_FN void hmc_gradient(const kernels::Chain<Base>& chain) const {
    const auto row = [](int vector) { return kHmcRow + vector * kSize; };
    const kernels::Point<Base, kSize> point = this->position(chain, row(kernels::kCoordinates));
    kernels::Point<Base, kSize> slopes;
    if constexpr (HasGradient<Target>) {
      chain.store(row(kernels::kLogDensityRow), given_gradient(point, slopes));
    } else {
      chain.store(row(kernels::kLogDensityRow), forward_gradient(point, slopes));
    }
    MC_UNROLL
    for (int i = 0; i < kSize; ++i) chain.store(row(kernels::kCoordinateSlopes) + i, slopes.at[i]);
  }

  template <class Base>
  MC_FN Base forward_gradient(const kernels::Point<Base, kSize>& point, kernels::Point<Base, kSize>& slopes) const {
    using Real = Number<Base, kPerPass>;
    Real log_target;
    MC_NO_UNROLL
    for (int first = 0; first < kSize; first += kPerPass) {
      Vector<Real, kSize> y;
      MC_UNROLL
      for (int i = 0; i < kSize; ++i) y[i] = Real::of(point.at[i], [&](int j) { return Base(i == first + j ? 1 : 0); });
      log_target = this->density_on_line(y);
      MC_UNROLL
      for (int i = 0; i < kSize; ++i) {
        if (i / kPerPass * kPerPass == first) slopes.at[i] = log_target.by(i % kPerPass);
      }
    }
    return log_target.value;
  }

  /// The user's gradient is by the bounded coordinates, so the chain rule takes it to the line.
  template <class Base>
  MC_FN Base given_gradient(const kernels::Point<Base, kSize>& point, kernels::Point<Base, kSize>& slopes) const {
    Number<Base> log_jacobian = 0;
    const Vector<Number<Base>, kSize> x = this->constrained(this->template wrapped<Number<Base>>(point), log_jacobian);
    const Vector<Number<Base>, kSize> by_x = this->target.gradient(x);
    MC_UNROLL
    for (int i = 0; i < kSize; ++i) {
      Number<Base, 1> own = 0;
      const auto mapped =
          Line(this->bounds(i)).value(Number<Base, 1>::of(point.at[i], [](int /*j*/) { return Base(1); }), own);
      slopes.at[i] = by_x[i].value * mapped.by(0) + own.by(0);
    }
    return (this->density(x) + log_jacobian).value;
  }
};

/// Whether a proposal contradicts itself: it drew NaN, or a point of the target that its own density rules out.
/// Passing over such draws would change the answer without a sign.
template <class Real, int Size>
MC_FN auto is_faulty(const Vector<Real, Size>& drawn, const Real& log_proposal, const Real& log_target) {
  auto faulty = log_target > -kInfinity && !(log_proposal > -kInfinity);
  MC_UNROLL
  for (int i = 0; i < Size; ++i) faulty = faulty || !(drawn[i] <= kInfinity);
  return faulty;
}

template <class Target, class Proposal>
struct Hastings : Program<Target> {
  Proposal proposal;

  template <class Base>
  MC_FN void sweep(kernels::Chain<Base>& chain) const {
    using Real = Number<Base>;
    Random<Real> random(chain.stream(0));
    const auto x = this->load(chain);
    const decltype(x) candidate = as_vector(proposal.draw(x, random));
    const Real log_target = Real::of(chain.load(this->kDensityRow));
    const Real new_log_target = this->density(candidate);
    const Real forth = proposal.log_density(candidate, x);
    const Real ratio = new_log_target - log_target + (proposal.log_density(x, candidate) - forth);
    const auto faulty = is_faulty(candidate, forth, new_log_target);
    const auto accepted = log(random.uniform()) < ratio && new_log_target < kInfinity && !faulty;
    MC_UNROLL
    for (int i = 0; i < this->kSize; ++i) chain.store(i, select(accepted, candidate[i], x[i]).value);
    chain.store(this->kDensityRow, select(accepted, new_log_target, log_target).value);
    chain.tuner(0).tally(kAcceptedTally, select(accepted, 1.0, 0.0).value);
    chain.tuner(0).tally(kFaultyTally, select(faulty, 1.0, 0.0).value);
  }
};

template <class Target>
struct Gibbs : Program<Target> {
  bool random_scan;

  [[nodiscard]] MC_FN bool walks([[maybe_unused]] int i) const {
    if constexpr (HasSomeConditionals<Target>) {
      return !this->target.has_conditional(i);
    } else {
      return false;
    }
  }

  template <class Base>
  MC_FN void sweep(kernels::Chain<Base>& chain) const {
    Random<Number<Base>> random(chain.stream(0));
    auto x = this->load(chain);
    const kernels::Shuffle order = chain.shuffle(this->kSize);
    MC_NO_UNROLL
    for (int turn = 0; turn < this->kSize; ++turn) {
      const int i = random_scan ? order(turn) : turn;
      if constexpr (HasSomeConditionals<Target>) {
        if (walks(i)) walk(chain, random.next_stream(), i, x);
      }
      if (!walks(i)) draw(chain, random, i, x);
    }
    this->store(chain, x);
  }

  /// Tallies a faulty draw and keeps the old value, since the fault may only come from a start that is soon forgotten.
  template <class Base, class Point>
  MC_FN void draw(const kernels::Chain<Base>& chain, Random<Number<Base>>& random, int i, Point& x) const {
    const Number<Base> drawn = this->target.conditional(i, static_cast<const Point&>(x), random);
    const auto allowed = is_within(drawn, this->bounds(i));
    if (any_lane(!allowed)) chain.tuner(i).tally(0, select(allowed, 0.0, 1.0).value);
    x[i] = select(allowed, drawn, x[i]);
  }

  template <class Base, class Point>
  MC_FN void walk(const kernels::Chain<Base>& chain, const kernels::Stream<Base>& stream, int i, Point& x) const {
    using Real = Number<Base>;
    const Line line(this->bounds(i));
    Real log_jacobian;
    const auto log_target = [&](Base y) {
      log_jacobian = 0;
      x[i] = line.value(Real::of(y), log_jacobian);
      const Real own = select(is_within(x[i], this->bounds(i)), log_jacobian, Real(-kInfinity));
      return (this->target(static_cast<const Point&>(x)) + own).value;
    };
    const Base y = kernels::metropolis(stream, chain.tuner(i), log_target, chain.load(this->kLineRow + i));
    chain.store(this->kLineRow + i, y);
    x[i] = line.value(Real::of(y), log_jacobian);
  }
};

template <class Source>
struct MonteCarlo : Program<Source> {
  template <class Base>
  MC_FN void sweep(kernels::Chain<Base>& chain) const {
    Random<Number<Base>> random(chain.stream(0));
    const Vector<Number<Base>, Source::kDimension> x = as_vector(this->target.draw(random));
    this->store(chain, x);
  }
};

template <class Target, class Proposal, bool Rejects>
struct Weighted : Program<Target> {
  Proposal proposal;
  double log_bound;

  template <class Base>
  MC_FN void sweep(kernels::Chain<Base>& chain) const {
    Random<Number<Base>> random(chain.stream(0));
    const Vector<Number<Base>, Target::kDimension> x = as_vector(proposal.draw(random));
    this->store(chain, x);
  }

  template <class Base>
  MC_FN void weigh(kernels::Chain<Base>& chain) const {
    const auto x = this->load(chain);
    const Number<Base> log_target = this->density(x);
    const Number<Base> own = proposal.log_density(x);
    // The host refuses an infinite weight. Where both densities have a pole, their ratio is not known.
    const auto refused = is_faulty(x, own, log_target) || log_target == kInfinity;
    const Base log_ratio = select(refused, kInfinity, log_target - own - log_bound).value;
    chain.store(this->kDensityRow, Rejects ? kernels::accept_or_reject(chain, log_ratio) : log_ratio);
  }
};

}  // namespace manychain::detail
