// A whole run as a plain value, which holds no thread and no device, and from which a later run can go on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bindings/common/request.hpp"
#include "manychain/chains.hpp"

namespace manychain::bindings {

struct Fit {
  Summary summary;   // with its sentences reworded
  SavedDraws draws;  // of no chains if the run ended in warm-up, or weighs its draws
  std::vector<Variable> variables;
  std::vector<std::string> warnings;  // reworded: on the data, from the run, and on files that were not saved
  std::string checkpoint;             // the bytes of one
};

/// Goes on from the `checkpoint` of an earlier fit, if one is given. The request must then be the same, but for ess,
/// draws, threads, backend, execute, output, coda and report, and must name no checkpoint of its own.
///
/// `on_message` gets only the notes that are worth reading at once, reworded. Both callbacks run on the caller's
/// thread, and must not throw.
[[nodiscard]] Fit fit(const Request& request, std::string_view checkpoint = {});

/// Throws what `fit` would for a fault in the input. Returns the warnings on that.
[[nodiscard]] std::vector<std::string> check(const Request& request);

/// `what` is "plan", "ir" or "source".
[[nodiscard]] std::string explain(const Request& request, const std::string& what);

}  // namespace manychain::bindings
