#pragma once

#include "host/cli/flags.hpp"

namespace manychain::cli {

[[nodiscard]] ExitStatus serve_batch(const Request& request);

}  // namespace manychain::cli
