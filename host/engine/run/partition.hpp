// How chains are divided for sums and among ranks, such that no sum depends on the number of ranks.
//
// A block is a run of about the square root of the number of chains. A rank holds whole blocks. A piece is what a
// block and a superchain have in common. Devices reduce pieces, and rank 0 merges those in order.
#pragma once

#include <span>
#include <vector>

#include "host/engine/backend/chains.hpp"

namespace manychain::run {

/// The first chain of a rank, or with `rank == ranks` the number of chains. Rank 0 always has some.
[[nodiscard]] int first_chain_of(int chains, int rank, int ranks);

/// Where each of a rank's pieces begins, and where the last ends.
[[nodiscard]] std::vector<int> cuts_of(const backend::Shape& shape, int rank, int ranks);

/// The moments of adjacent pieces as one. There is one cut more than there are pieces.
[[nodiscard]] kernels::SuperchainMoments merge(std::span<const kernels::SuperchainMoments> pieces,
                                               std::span<const int> cuts, double draws);

/// `first`, `first + 1`, and so on.
[[nodiscard]] std::vector<int> counting(int first, int count);

}  // namespace manychain::run
