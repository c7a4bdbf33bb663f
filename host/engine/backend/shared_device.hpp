// One device for the populations of many threads.
#pragma once

#include "host/engine/backend/device.hpp"

namespace manychain::backend {

/// Threads may use the result at once, if it is a GPU or a CPU with one thread. Each source is compiled once for all.
/// On a GPU, the launches of one program go together.
///
/// `work_ahead` gives the work that is likely to follow as a multiple of that so far, by which a CPU decides whether
/// to compile.
[[nodiscard]] std::shared_ptr<Device> share(std::shared_ptr<Device> device, std::function<double()> work_ahead);

}  // namespace manychain::backend
