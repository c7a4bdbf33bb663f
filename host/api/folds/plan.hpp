// Which observations each further fit leaves out, and what it is to predict.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/api/checks/rewrite.hpp"

namespace manychain::api {
struct Sources;
}

namespace manychain::checks {
struct Observation;
}

namespace manychain::folds {

/// Observations that are predicted jointly, as positions in `Plan::observations`.
using Target = std::vector<std::size_t>;

struct Plan {
  struct Observation {
    std::vector<graph::Vertex> factors = {};  // that it puts into the posterior
    std::string_view obstacle = {};           // why it cannot be left out, as a clause that can follow "because"
    double group = 0;                         // NaN if it is in none
    graph::Monitor likelihood = {};
    checks::Point point = {};
  };

  /// What has a row in the result.
  struct Point {
    std::string name;
    std::string observed;
    std::vector<Target> targets;
    int fold = 0;
  };

  std::vector<Observation> observations;
  std::vector<Target> of_criteria;  // by point of theirs, if they are to be refitted
  std::vector<Point> points;        // of the cross-validation
  int folds = 0;
};

[[nodiscard]] inline bool are_wanted(const Refits& refits) {
  return refits.folds || refits.leave_out || refits.separately || refits.loo;
}

/// Throws InputError for what no data could make right.
void check_refits(const Refits& wanted);

/// Follows the stages in which a problem is read, and does nothing if no refit is wanted. Each throws InputError for
/// what cannot be cross-validated.
class Planner {
 public:
  /// Takes the groups out of the data, unless the model reads them too.
  Planner(const api::Sources& sources, const bugs::Program& model, const data::Usage& usage, data::Arrays& data);

  /// Before the checks are added.
  void find_factors(const graph::Builder& builder);
  /// Before observations are joined.
  void take_likelihoods(const checks::Extras& extras);
  [[nodiscard]] std::shared_ptr<const Plan> finish(const checks::Extras& extras, std::vector<std::string>& warnings);

 private:
  [[nodiscard]] double group_of(const graph::Graph& graph, const checks::Observation& observation) const;
  [[nodiscard]] std::vector<Target> targets_of(const checks::Extras& extras) const;
  void add_groups(const std::vector<Target>& targets, std::vector<std::string>& warnings);
  void assign_folds();

  Refits wanted_;
  std::optional<data::Array> groups_;
  std::vector<std::string> labels_;  // if the groups are text: in order, and `groups_` has positions in it
  Plan plan_;
};

}  // namespace manychain::folds
