#pragma once

#include "host/compiler/ir/listing.hpp"
#include "host/engine/interpret/bytecode.hpp"

namespace manychain::interpret {

/// Gives each variable a register, and batches the passes of loops wherever that changes no bit of the result.
[[nodiscard]] Bytecode assemble(const ir::Listing& listing);

/// The program of kernels/chain/finite_chain.hpp.
[[nodiscard]] Bytecode finite_chain_bytecode();

}  // namespace manychain::interpret
