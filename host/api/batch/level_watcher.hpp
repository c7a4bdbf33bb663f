#pragma once

#include <map>
#include <string>
#include <vector>

#include "manychain/summary.hpp"

namespace manychain::api::batch {

/// Each data set has its own levels, so that its fit depends on no other. One code may then mean different things.
class LevelWatcher {
 public:
  /// A warning for each factor that first gives a label another code, or a code another label, than an earlier fit.
  [[nodiscard]] std::vector<std::string> compare(const std::string& data_set, const std::vector<Factor>& factors);

 private:
  struct Known {
    std::string data_set;
    std::vector<std::string> levels;
    bool is_told = false;
  };

  std::map<std::string, Known> known_;
};

}  // namespace manychain::api::batch
