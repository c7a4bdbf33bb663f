#pragma once

#include "host/cli/flags.hpp"

namespace manychain::cli {

[[nodiscard]] ExitStatus serve_simulate(const Request& request);
[[nodiscard]] ExitStatus serve_study(const Request& request);

}  // namespace manychain::cli
