// A model's text, data and initial values, read from wherever they are.
#pragma once

#include "host/api/compiled.hpp"

namespace manychain::api {

struct Inputs {
  std::shared_ptr<const bugs::Program> program;
  data::Usage usage;
  data::Arrays data = {};
  std::vector<text::SourcePtr> data_files = {};
  std::vector<data::Arrays> own_inits = {};  // those in the model's file, unless others are given
  std::vector<categories::Group> factors = {};
};

/// It needs no data.
[[nodiscard]] data::Usage usage_in(const Sources& sources);

/// All but the initial values that `sources` name. Adds to `notes` whatever it assumes.
[[nodiscard]] Inputs read_inputs(const Sources& sources, std::vector<std::string>& notes);

}  // namespace manychain::api
