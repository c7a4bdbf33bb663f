// Which variables a simulation draws as data, and which of their elements are then seen.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "host/compiler/graph/build.hpp"

namespace manychain::study {

struct Response {  // NOLINT(bugprone-exception-escape): moving a small_vector never allocates
  /// An element that is seen only while a dinterval of it has one of some values.
  struct Censored {
    int offset = 0;
    std::size_t flag = 0;  // the position of the dinterval's variable among the responses
    int flag_offset = 0;
    std::size_t rule = 0;  // in `seen_at`
  };

  std::string name;
  data::Extents extents;
  std::vector<double> kept;   // the design's elements that no `~` defines, and otherwise NaN
  std::vector<bool> is_seen;  // the other elements, unless they are missing by design
  std::vector<Censored> censored = {};
  std::vector<std::set<double>> seen_at = {};
};

/// The suffix of the observed dinterval that `C(,)` puts on a missing node.
constexpr std::string_view kCensorMark = " (censored)";

/// `given` are the data as they were read, and `lists` name the responses if the user has. Throws InputError where the
/// design could be meant in another way than it would be simulated. Adds to `notes` whatever it assumes.
[[nodiscard]] std::vector<Response> find_responses(const graph::Builder& design, const data::Arrays& given,
                                                   const std::vector<std::string>& lists,
                                                   std::vector<std::string>& notes);

}  // namespace manychain::study
