// What the monitors of rjags gather from the chains that a script asked for.
#pragma once

#include <cpp11/doubles.hpp>
#include <cpp11/list.hpp>
#include <string>
#include <vector>

#include "manychain/chains.hpp"

namespace manychain::r {

/// Running means and variances of some numbers, by Welford's method.
class Moments {
 public:
  void add(const double* numbers, std::size_t count);
  [[nodiscard]] const std::vector<double>& means() const { return means_; }
  [[nodiscard]] std::vector<double> variances() const;

 private:
  double draws_ = 0;
  std::vector<double> means_;
  std::vector<double> squares_;
};

class MonitorTally {
 public:
  /// It keeps every draw of the elements of the `traced` variables.
  MonitorTally(const std::vector<std::string>& names, const std::vector<std::string>& traced, int draws, int chains);

  void add(const Draws& draws);
  /// `mean` and `variance` are by name and chain, and `trace` by traced name, draw and chain.
  [[nodiscard]] cpp11::list to_r() const;

 private:
  std::vector<std::string> names_;
  std::vector<std::size_t> traced_;  // places among the names
  R_xlen_t draws_;
  int chains_;
  R_xlen_t next_draw_ = 0;
  cpp11::writable::doubles trace_;
  Moments moments_;
};

/// The parts of DIC (Plummer 2002), of the penalised expected deviance (Plummer 2008) and of WAIC, by observed node.
class NodeTally {
 public:
  explicit NodeTally(int chains) : chains_(chains) {}

  void add(const NodeFits& fits);
  /// The first three are by node and chain.
  [[nodiscard]] cpp11::list to_r() const;

 private:
  /// The divergences of a node, weighted so as to leave its own datum out.
  struct Optimism {
    void add(double log_weight, double divergence);

    double log_unit = 0;
    double weights = 0;
    double sum = 0;
  };

  int chains_;
  Moments log_likelihoods_;
  Moments divergences_;
  std::vector<Optimism> optimism_;
  std::vector<double> penalty_trace_;
};

}  // namespace manychain::r
