#include "host/markov/simulation.hpp"

#include <algorithm>
#include <numeric>

#include "host/run/driver.hpp"

namespace manychain::markov {
namespace {

// The program below repeats these two lists.
enum Row { kState, kHasPhase, kFirstIndicator };
enum Table { kSizeTable = kernels::kFixedTableCount, kCumulativeTable, kPeriodTable, kTableCount };

constexpr const char* kProgram = R"(#include "kernels/chain/program.hpp"

namespace manychain::kernels {

struct FiniteChain {
  enum Row { kState, kHasPhase, kFirstIndicator };
  enum Table { kSizeTable = kFixedTableCount, kCumulativeTable, kPeriodTable };

  MC_FN static Real look_up(const double* table, Real position) {
    return Lanes<Real>::map(position, [&](double i, int) { return table[static_cast<int>(i)]; });
  }

  // Bisects the state's row of cumulative probabilities, in as many rounds in every lane.
  MC_FN static Real step(const Chain<Real>& chain, Real state, Real uniform) {
    const int states = chain.indices(kSizeTable)[0];
    Real next = 0;
    for (int left = states; left > 1; left -= left / 2) {
      const Real middle = next + Real(left / 2);
      const Real below = look_up(chain.reals(kCumulativeTable), state * Real(states) + middle - Real(1));
      next = select(below <= uniform, middle, next);
    }
    return next;
  }

  // On entering a closed class, a chain skips a random part of its period. Chains then cycle out of step, and a run
  // of any length favours no state.
  MC_FN static Real skip_to_random_phase(const Chain<Real>& chain, Real state) {
    const Real period = look_up(chain.reals(kPeriodTable), state);
    const Real skipped = (Real(1) - chain.load(kHasPhase)) * period * chain.stream(1).uniform();
    for (int i = 1; any_lane(Real(i) <= skipped); ++i) {
      state = select(Real(i) <= skipped, step(chain, state, chain.stream(2).uniforms(i).first), state);
    }
    chain.store(kHasPhase, select(Real(0) < period, Real(1), Real(0)));
    return state;
  }

  MC_FN static void sweep(Chain<Real>& chain) {
    Real state = step(chain, chain.load(kState), chain.stream(0).uniform());
    if (any_lane(chain.load(kHasPhase) == Real(0))) state = skip_to_random_phase(chain, state);
    chain.store(kState, state);
  }

  MC_FN static void derive(Chain<Real>& chain) {
    const int states = chain.indices(kSizeTable)[0];
    const Real state = chain.load(kState);
    for (int i = 0; i < states; ++i) chain.store(kFirstIndicator + i, select(state == Real(i), Real(1), Real(0)));
  }

  MC_FN static void log_density(Chain<Real>&) {}
};

}  // namespace manychain::kernels

MC_ENTRY_POINT(manychain::kernels::FiniteChain)
)";

struct Tables {
  std::vector<double> reals;
  std::vector<int> indices;
};

Tables tables_of(const Rows& rows, const std::vector<ClosedClass>& classes) {
  const int states = static_cast<int>(rows.size());
  Tables tables{{0}, std::vector<int>(kTableCount)};
  auto& [reals, indices] = tables;

  indices[kernels::kWatchedTable] = static_cast<int>(indices.size());
  for (int i = 0; i < states; ++i) indices.push_back(kFirstIndicator + i);
  indices.push_back(~0);  // the constant 0 stands in for the log density
  indices[kSizeTable] = static_cast<int>(indices.size());
  indices.push_back(states);

  indices[kPeriodTable] = static_cast<int>(reals.size());
  reals.resize(reals.size() + states);  // a transient state has the period 0
  for (const ClosedClass& closed : classes) {
    for (const int state : closed.states) reals[indices[kPeriodTable] + state] = closed.period;
  }
  indices[kCumulativeTable] = static_cast<int>(reals.size());
  for (const Distribution& row : rows) {
    std::partial_sum(row.begin(), row.end(), std::back_inserter(reals));
    // Round-off in the sum must not let a chain slip past its last possible move.
    const auto impossible = std::find_if(row.rbegin(), row.rend(), [](double p) { return p > 0; }) - row.rbegin();
    std::fill(reals.end() - impossible - 1, reals.end(), 1);
  }
  return tables;
}

}  // namespace

std::string program_source() { return kProgram; }

std::string advice_for(const std::vector<ClosedClass>& classes) {
  return std::string("The exact figures still hold. A chain that mixes slowly needs a longer --warmup") +
         (classes.size() > 1 ? ", and one that can end in several classes needs thousands of --chains." : ".");
}

Summary simulate(const Matrix& matrix, const std::vector<ClosedClass>& classes, std::optional<int> start,
                 const RunOptions& options) {
  const int states = static_cast<int>(matrix.rows.size());
  const Tables tables = tables_of(matrix.rows, classes);
  run::Job job;
  job.rows = {.values = kFirstIndicator + states, .tallies = 0, .watched = states + 1};
  job.reals = tables.reals;
  job.indices = tables.indices;
  for (const std::string& name : matrix.names) job.names.push_back("state " + name);
  // Overstated, so that the driver gives up within seconds on a chain that hardly mixes: the exact answer is at hand.
  job.cost = 200.0 * (states + 100) * std::max(1.0, options.chains.value_or(0) / 256.0);
  job.source = program_source();
  job.starts = [&](int count, std::uint64_t /*seed*/) {
    std::vector<std::vector<double>> starts(count, std::vector<double>(job.rows.values));
    for (std::int64_t k = 0; k < count; ++k) {
      starts[k][kState] = start.value_or(static_cast<int>((2 * k + 1) * states / count / 2));
    }
    return starts;
  };
  job.must_mix = classes.size() == 1;
  job.advice = advice_for(classes);
  return run::drive(job, options, run::open_device(options));
}

}  // namespace manychain::markov
