// Bayesian logistic regression on a CSV file with a header and two columns: a number, and a response of 0 or 1.
#include <fstream>
#include <manychain/manychain.hpp>
#include <optional>
#include <sstream>

#include "check.hpp"

using namespace manychain;

constexpr double kPriorPrecision = 0.25;

struct Regression {
  static constexpr int kDimension = 2;
  Data dose;
  Data response;

  template <class Real>
  MANYCHAIN_FN Real operator()(const Vector<Real, 2>& beta) const {
    Real sum = dnorm(0, kPriorPrecision).log_density(beta[0]) + dnorm(0, kPriorPrecision).log_density(beta[1]);
    for (int i = 0; i < dose.size(); ++i) {
      const Real log_odds = beta[0] + beta[1] * dose[i];
      sum += response[i] * log_odds - softplus(log_odds);
    }
    return sum;
  }

  [[nodiscard]] std::vector<std::string> names() const { return {"intercept", "slope"}; }
};

std::optional<Regression> read_csv(const char* path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);  // the header
  std::vector<double> doses;
  std::vector<double> responses;
  while (std::getline(file, line)) {
    char comma = 0;
    std::istringstream row(line);
    row >> doses.emplace_back() >> comma >> responses.emplace_back();
    if (!row || comma != ',' || (responses.back() != 0 && responses.back() != 1)) return std::nullopt;
  }
  if (doses.empty()) return std::nullopt;
  return Regression{doses, responses};
}

// The posterior means, by sums over a grid from -5 to 5. It suits doses.csv; other data may need another grid.
std::array<double, 2> by_quadrature(const Regression& model) {
  std::array<double, 2> sums{};
  double total = 0;
  for (int cell = 0; cell < 101 * 101; ++cell) {
    const std::div_t place = std::div(cell, 101);
    const double intercept = 0.1 * place.quot - 5;
    const double slope = 0.1 * place.rem - 5;
    double density = std::exp(-0.5 * kPriorPrecision * (square(intercept) + square(slope)));
    for (int i = 0; i < model.dose.size(); ++i) {
      const double p = 1 / (1 + std::exp(-intercept - slope * model.dose[i]));
      density *= model.response[i] == 1 ? p : 1 - p;
    }
    total += density;
    sums[0] += density * intercept;
    sums[1] += density * slope;
  }
  return {sums[0] / total, sums[1] / total};
}

int main(int argc, char** argv) {
  const std::optional<Regression> model = argc == 2 ? read_csv(argv[1]) : std::nullopt;
  if (!model) {
    std::fputs("usage: logistic FILE, where FILE has a header and then rows such as `-0.4,1`\n", stderr);
    return 2;
  }
  const Summary summary = hamiltonian(*model, {.ess = 20'000, .keep = 1});
  std::puts(to_table(summary).c_str());

  std::puts("intercept    slope   (one draw from each of 20 chains)");
  for (int chain = 0; chain < 20; ++chain) {
    std::printf("%9.3f %8.3f\n", summary["intercept"].draws[chain][0], summary["slope"].draws[chain][0]);
  }

  Check check;
  const auto [intercept, slope] = by_quadrature(*model);
  check.near("intercept", summary["intercept"], intercept);
  check.near("slope", summary["slope"], slope);
  check.that("the run converged", summary.converged);
  return check.status();
}
