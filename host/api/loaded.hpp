#pragma once

#include "host/api/compiled.hpp"

namespace manychain {

struct Model::Loaded {
  api::Problem problem;
  double seconds = 0;
};

}  // namespace manychain
