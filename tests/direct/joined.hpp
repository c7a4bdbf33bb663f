// Several cases as one model, with the oracle's view of each beside the probe of them all.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "host/api/compiled.hpp"
#include "host/api/probe.hpp"
#include "tests/direct/cases.hpp"
#include "tests/direct/oracle.hpp"

namespace manychain::test {

/// A component of a case, and where the probe has its parts.
struct Subject {
  std::string name;
  Component component;
  std::map<Vertex, int> unknowns;  // positions in the probe's
  std::map<Vertex, int> monitors;  // likewise
};

struct JoinedModel {
  JoinedModel(const std::vector<DirectCase>& cases, const RunOptions& options,
              const std::shared_ptr<backend::Device>& device);

  std::vector<std::string> omissions;  // why some cases or components had to be left out
  std::deque<api::Problem> references;
  std::vector<Subject> subjects;
  std::unique_ptr<api::Probe> probe;
};

}  // namespace manychain::test
