// A program for the interpreter. It is the same for every vector width, and holds no pointer.
//
// An instruction works on a batch: some packs of chains and, in a batched loop, some passes of that loop too. A real
// register holds [pass][pack], and an index register a number for each pass. Operands are registers, as offsets in
// bytes, or tables, as offsets in their buffer. Results come first, and a view stands for the indices that it has.
#pragma once

#include <vector>

#include "host/compiler/ir/distribution_list.hpp"
#include "host/compiler/ir/primitive_list.hpp"

namespace manychain::interpret {

constexpr int kValuesPerRegister = 256;
constexpr int kMostPasses = 64;
constexpr int kMostChainsInBatch = 64;
// The cache line that follows each register keeps their beginnings in different sets of the cache.
constexpr int kRealRegisterBytes = 8 * kValuesPerRegister + 64;
constexpr int kIndexRegisterBytes = 4 * kMostPasses + 64;

/// Those below kOperands are the values of ir::Primitive.
enum class Opcode {
  kOperands = static_cast<int>(ir::Primitive::kNone),  // more for the instruction that it lies in
  kRoutine,
  kRun,         // the routine's position, its number of parameters, and each with its value
  kSetReal,     // a register and the two halves of its bits
  kSetIndex,    // a register and its value
  kZero,        // a total
  kAccumulate,  // a total and what to add
  kAccumulateProduct,
  kLoop,         // counter, begin, end
  kBatchedLoop,  // counter, begin, end, whether to batch, and how many of its instructions run only once
  kChunks,       // see ChunksOperand
  kRepeatReal,   // gives every pass a value from outside the loop
  kRepeatIndex,
  kPassByPass,  // runs its instructions for one pass after the other
  kSwitch,      // a selector; it holds the begin and end of each case as kOperands, and then the cases
  kLoadAt,      // a result, a table, an entry and a number: load(index_at(table, entry) + number)
  kMarkovSweep,
  kMarkovDerive,
};

constexpr int kMostOperands = 12;

struct Instruction {
  short opcode = 0;
  short distribution = 0;
  int length = 1;  // with the instructions that it holds, which follow it
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): code for one width instantiates no std template
  int operands[kMostOperands] = {};
};

/// A search holds these kOperands, and then its density. The last holds a copy and its original for each register that
/// the density has a copy of. The search itself has its views, and those of SearchOperand.
enum SearchPart { kSearchArguments = 1, kSearchTrial, kSearchResults, kSearchCopies };
enum SearchOperand { kSearchSize = 10, kSearchLogDensity };

/// kChunks holds a kOperands for each total, with a spare register, then one for each real and each index that the loop
/// reads from outside, and last the loop. The cost is that of a pass, or 0 if threads may not share them.
enum ChunksOperand { kChunkTotals, kChunkReals, kChunkIndices, kChunkCost };

/// The operands of the first instruction. A routine is given by its position, or by 0 if there is none.
enum Header {
  kSetUpEntry,
  kSweepEntry,
  kDeriveEntry,
  kLogDensityEntry,
  kWeighEntry,
  kHmcEnterEntry,
  kHmcPlaceEntry,
  kHmcLogDensityEntry,
  kHmcGradientEntry,
  kHmcRefreshEntry,
  kRealRegisters,  // constants lie below offset 0, and there are at most so many registers on either side
  kIndexRegisters,
};

using Bytecode = std::vector<Instruction>;

}  // namespace manychain::interpret
