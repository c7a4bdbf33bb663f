#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "manychain/options.hpp"
#include "manychain/summary.hpp"

namespace manychain {

struct ModelFiles {
  std::filesystem::path model;               ///< BUGS text.
  std::vector<std::filesystem::path> data;   ///< R dump files.
  std::vector<std::filesystem::path> inits;  ///< R dump files. Groups of chains take them in turn.
  /// Lists such as "a,b,Y[1,2]". With none, the scalars and small arrays are monitored.
  std::vector<std::string> monitors;
};

/// A BUGS model with its data. It never changes, and copies are cheap. Every function throws InputError for a fault
/// in the files or options, and `run` throws MachineError for a fault of the machine.
class Model {
 public:
  [[nodiscard]] static Model load(const ModelFiles& files);

  /// Remarks on the files, such as data that the model does not use, each as text to print.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  /// Samples the posterior. A run that does not converge still returns; check `Summary::converged`.
  [[nodiscard]] Summary run(const RunOptions& options = {}) const;

  /// For people: which update each group of nodes gets, why, and the factors of its conditional.
  [[nodiscard]] std::string explain(const RunOptions& options = {}) const;

  /// The C++ that `run` would compile, for either back end.
  [[nodiscard]] std::string generated_source(const RunOptions& options = {}) const;

 private:
  struct Loaded;
  explicit Model(std::shared_ptr<const Loaded> loaded);

  std::shared_ptr<const Loaded> loaded_;
};

}  // namespace manychain
