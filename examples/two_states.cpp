// A Markov chain forgets its start, and then visits each state as often as its stationary distribution says.
#include <manychain/markov.hpp>

#include "check.hpp"

using namespace manychain;

int main() {
  const MarkovChain weather = MarkovChain::from_rows({{0.5, 0.5}, {0.35, 0.65}}, {"rain", "sun"});
  const MarkovSummary summary = weather.run({.ess = 100'000}, {.start = "rain", .steps = 6});

  std::puts("step   distance to the stationary distribution");
  for (std::size_t step = 0; step < summary.distances.size(); ++step) {
    std::printf("%4zu   %.3g\n", step, summary.distances[step]);
  }

  Check check;
  const MarkovState& rain = summary.states[0];
  const MarkovState& sun = summary.states[1];
  check.near("frequency of rain", rain.frequency, rain.mcse, 7.0 / 17);
  check.near("frequency of sun", sun.frequency, sun.mcse, 10.0 / 17);
  check.that("the run converged", summary.converged);
  return check.status();
}
