// The text of kernels/, carried inside the library so that run-time compiles need no source tree.
#pragma once

#include <span>

namespace manychain::backend {

struct EmbeddedHeader {
  const char* name;  // as it is included: "kernels/config.hpp"
  const char* text;
};

[[nodiscard]] std::span<const EmbeddedHeader> embedded_headers();

}  // namespace manychain::backend
