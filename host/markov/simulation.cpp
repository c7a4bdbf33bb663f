#include "host/markov/simulation.hpp"

#include <algorithm>
#include <numeric>

#include "host/engine/interpret/assemble.hpp"
#include "host/engine/run/runner.hpp"
#include "kernels/chain/finite_chain.hpp"

namespace manychain::markov {
namespace {

using enum kernels::FiniteChainLayout::Row;
using enum kernels::FiniteChainLayout::Table;

constexpr const char* kProgram = R"(#include "kernels/chain/finite_chain.hpp"
#include "kernels/chain/program.hpp"

MC_ENTRY_POINT(manychain::kernels::FiniteChain<manychain::kernels::Real>)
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
  // Overstated, so that the runner gives up within seconds on a chain that hardly mixes: the exact answer is at hand.
  constexpr double kUsualChains = 256;
  const double true_cost = 2.0 * (states + 25);
  job.cost = 200.0 * (states + 100) * std::max(1.0, options.chains.value_or(0) / kUsualChains);
  job.overstatement = job.cost / true_cost;
  job.program = {program_source(), interpret::finite_chain_bytecode()};
  job.starts = [&](int count, std::uint64_t /*seed*/) {
    std::vector<std::vector<double>> starts(count, std::vector<double>(job.rows.values));
    for (std::int64_t k = 0; k < count; ++k) {
      starts[k][kState] = start.value_or(static_cast<int>((2 * k + 1) * states / count / 2));
    }
    return starts;
  };
  job.explores = false;
  job.must_mix = classes.size() == 1;
  job.advice = advice_for(classes);
  return run::drive(job, options, run::open_devices(options));
}

}  // namespace manychain::markov
