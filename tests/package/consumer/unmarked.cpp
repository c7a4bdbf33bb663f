// nvcc must refuse this. Left to itself, it would warn and compile a kernel that does nothing.
#include <manychain/methods.hpp>

struct Unmarked {
  static constexpr int kDimension = 1;

  template <class Real>
  Real draw(manychain::Random<Real>& random) const {  // lacks MANYCHAIN_FN
    return random.uniform();
  }
};

manychain::Summary run_unmarked() { return manychain::monte_carlo(Unmarked{}); }
