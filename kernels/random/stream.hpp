// Random numbers by address. No generator state exists, so a chain's numbers depend on neither its neighbours in
// a pack nor on how a run is split into launches and threads.
#pragma once

#include "kernels/random/philox.hpp"

namespace manychain::kernels {

/// Sites far from any that a program counts up to.
constexpr int kShuffleSite = -1;
constexpr int kKeepingSite = -2;
constexpr int kRejectionSite = -3;
constexpr int kSwapSite = -3;  // no ladder has rejection sampling
constexpr int kResamplingSite = -4;

/// No branch leads to this path, since none has a part of 0.
constexpr Word kPathOfNormals = 4;

/// Three uniforms from one block. `fine` has 52 bits, for a use that reaches into a tail; the others have 32.
template <class Real>
struct Triple {
  Real fine;
  Real second;
  Real third;
};

/// The numbers of one site in one sweep. The Philox counter is (branch and attempt, site, iteration, chain).
template <class Real>
struct Stream {
  using Words = typename Lanes<Real>::Words;
  static constexpr int kAttemptBits = 20;

  Words chain;
  Wide seed;
  Word iteration;
  Word site;
  Word path = 0;

  /// An independent stream for one part of a composite draw. `part` is 1, 2 or 3; branches nest six deep.
  [[nodiscard]] MC_FN Stream branch(Word part) const { return {chain, seed, iteration, site, 4 * path + part}; }

  [[nodiscard]] MC_FN Block<Words> block(Word attempt) const {
    return philox(Block<Words>{(path << kAttemptBits) | attempt, site, iteration, chain}, seed);
  }

  [[nodiscard]] MC_FN Pair<Real> uniforms(Word attempt = 0) const {
    const Block<Words> bits = block(attempt);
    return {open_unit(bits.x, bits.y), open_unit(bits.z, bits.w)};
  }

  [[nodiscard]] MC_FN Triple<Real> triple(Word attempt = 0) const {
    const Block<Words> bits = block(attempt);
    return {open_unit(bits.x, bits.y), open_unit(bits.z), open_unit(bits.w)};
  }

  [[nodiscard]] MC_FN Real uniform() const { return uniforms().first; }
};

/// Hands out a stream's words in order as 32-bit uniforms, four to a block.
template <class Real>
class CoarseUniforms {
 public:
  MC_FN explicit CoarseUniforms(const Stream<Real>& stream) : stream_(stream), bits_{0, 0, 0, 0} {}

  MC_FN Real next() {
    if (used_ % 4 == 0) bits_ = stream_.block(used_ / 4);
    ++used_;
    const Real result = open_unit(bits_.x);
    bits_ = {bits_.y, bits_.z, bits_.w, bits_.w};  // shifted, since indexing would move the words to the stack
    return result;
  }

 private:
  Stream<Real> stream_;
  Block<typename Stream<Real>::Words> bits_;
  Word used_ = 0;
};

}  // namespace manychain::kernels
