#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "manychain/gpu.hpp"
#include "manychain/options.hpp"
#include "manychain/output.hpp"
#include "manychain/summary.hpp"

namespace manychain {

struct Array {
  std::vector<double> values;     ///< The first index runs fastest, as in R. NaN is a missing value.
  std::vector<int> extents = {};  ///< None for a scalar or a vector.
  /// Why a value cannot serve as numbers, such as "is text". That is an error only if the model uses it.
  std::optional<std::string> fault = {};
  std::vector<std::string> members = {};  ///< The names inside such a value, in case the model's response is there.
  /// Of a factor, the labels of its codes 1, 2 and so on. With `text`, labels that are levels even if it lacks them.
  std::vector<std::string> levels = {};
  /// In place of `values`, with "" for what is missing. It serves as a factor, as a text column of a table does.
  std::vector<std::string> text = {};
};

using Arrays = std::map<std::string, Array>;

/// A name of the model, with its shape.
struct Variable {
  /// kFixed is a datum that no `~` models, or is computed from such data alone.
  enum class Role : char { kUndefined, kFixed, kObserved, kUnknown, kComputed };

  std::string name;
  std::vector<int> extents;         ///< A scalar has the single extent 1.
  std::vector<Role> roles = {};     ///< These two by element, with the first index fastest.
  std::vector<double> values = {};  ///< NaN unless the data or a `data` block give it.
  /// For each extent, the factor that it runs over, as `site` for `effect[site[i]]`, with a level or "" for each
  /// position. It has no name and no levels if there is none.
  std::vector<Factor> factors = {};
};

/// How the values of an array in a `list(...)` fill it. kAuto takes rows where WinBUGS's `.Data =` marks them, and
/// otherwise columns, as R does.
enum class ArrayOrder { kAuto, kRow, kColumn };

/// Whose reading counts where the BUGS dialects differ. kUnstated is that of JAGS, but a text that shows another
/// dialect is refused where the reading matters.
enum class Dialect { kUnstated, kJags, kWinbugs, kNimble };

/// Whether to draw the observed nodes afresh. kPrior takes the observations out of the model, for the monitors too.
enum class Predict { kNone, kPrior, kPosterior };

/// Further fits that leave out some observations. Each of these implies `ModelFiles::criteria`.
struct Refits {
  std::optional<int> folds =
      {};  ///< For `Summary::cross_validation`: the observations or groups are dealt into so many.
  /// For the same: a vector or array of the data, or a loop's counter, whose values name groups of observations.
  std::optional<std::string> leave_out = {};
  bool separately = false;  ///< Whether a group's observations are each predicted alone, in place of jointly.
  bool loo = false;         ///< Whether `elpd_loo` is made exact where the weights of PSIS fail.
};

/// Later releases may add members, so set them by name.
struct ModelFiles {
  std::filesystem::path model = {};               ///< A BUGS file.
  std::optional<std::string> text = {};           ///< The model itself. `model` then only names it in messages.
  std::vector<std::filesystem::path> data = {};   ///< R dumps, R or WinBUGS lists, JSON or tables, in any mix.
  std::vector<std::filesystem::path> inits = {};  ///< In the same formats. Groups of chains take them in turn.
  /// Lists such as "a,b,Y[1,2]". With none, the scalars and small arrays are monitored.
  std::vector<std::string> monitors = {};
  Arrays arrays = {};                    ///< More data.
  std::vector<Arrays> init_arrays = {};  ///< More initial values, each like one of `inits`.
  ArrayOrder array_order = ArrayOrder::kAuto;
  Predict predict = Predict::kNone;  ///< For `Summary::predictions`.
  bool criteria = false;             ///< For `Summary::criteria`.
  bool summed_criteria = false;      ///< The same, of the likelihood with hidden discrete states summed out.
  std::uint64_t data_seed = 0;       ///< For what a `data` block draws.
  Dialect dialect = Dialect::kUnstated;
  Refits refits = {};
  /// By name of the data, the labels that get the codes 1, 2 and so on, in place of the usual order.
  std::map<std::string, std::vector<std::string>> levels = {};
};

/// A BUGS model with its data. It never changes, and copies are cheap. Every function throws InputError for a fault
/// in the files or options, and `run` throws MachineError for a fault of the machine.
class Model {
 public:
  [[nodiscard]] static Model load(const ModelFiles& files);

  /// Remarks on the files, such as data that the model does not use, each as text to print.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  /// In the order of their names.
  [[nodiscard]] std::vector<Variable> variables() const;

  /// Those that make up the deviance, such as "y[2]" and "counts[1,1:4]".
  [[nodiscard]] std::vector<std::string> observed_nodes() const;

  /// Samples the posterior. A run that does not converge still returns; check `Summary::converged`.
  /// A path that cannot be written is refused first. If writing fails later, `Summary::unsaved` says so.
  [[nodiscard]] Summary run(const RunOptions& options = {}, const Output& output = {}) const;

  /// Throws what `run` would for a fault in the model, the data or the initial values, as when no possible start can
  /// be found. It needs no compiler and no GPU, and samples nothing.
  void check(const RunOptions& options = {}) const;

  /// Fills the kernel cache with all that `run` could try on a GPU such as "sm_90". It needs the CUDA Toolkit, but no
  /// GPU.
  [[nodiscard]] GpuReport compile(const std::string& gpu, const RunOptions& options = {}) const;

  /// For people: which update each group of nodes gets, why, and the factors of its conditional.
  [[nodiscard]] std::string explain(const RunOptions& options = {}) const;

  /// The C++ that `run` would compile, for either back end.
  [[nodiscard]] std::string generated_source(const RunOptions& options = {}) const;
  /// The program from which that is printed, and which the interpreter runs.
  [[nodiscard]] std::string ir(const RunOptions& options = {}) const;

 private:
  friend class Chains;
  struct Loaded;
  explicit Model(std::shared_ptr<const Loaded> loaded);

  std::shared_ptr<const Loaded> loaded_;
};

}  // namespace manychain
