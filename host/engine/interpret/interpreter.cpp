#include "host/engine/interpret/interpreter.hpp"

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace manychain::interpret {
namespace {

const Machine& machine_with([[maybe_unused]] int lanes) {
#if defined(MANYCHAIN_WIDE_VECTORS)
  if (lanes > 2) return lanes == 8 ? kMachineAvx512 : kMachineAvx2;
#endif
  return kMachinePortable;
}

}  // namespace

Interpreter::Interpreter(const Bytecode& bytecode, int lanes)
    : machine_(machine_with(lanes)),
      lanes_(lanes),
      real_bytes_(std::size_t{kRealRegisterBytes} * bytecode.at(0).operands[kRealRegisters]),
      index_bytes_(std::size_t{kIndexRegisterBytes} * bytecode.at(0).operands[kIndexRegisters]) {
  code_.reserve(bytecode.size());
  for (const Instruction& instruction : bytecode) {
    code_.push_back({machine_.handler_of(instruction), instruction});
    if (code_.back().handler == nullptr)
      throw std::logic_error("bug in manychain: no handler for the opcode " + std::to_string(instruction.opcode));
  }
}

/// A wider batch spends less on dispatch, but all its chains must share the cache.
int Interpreter::batches_for(const kernels::Launch& launch, int threads) const {
  constexpr std::int64_t kCacheBytes = 1 << 19;
  constexpr std::int64_t kFewestPacks = 4;
  const std::int64_t fitting = kCacheBytes / (std::int64_t{sizeof(double)} * lanes_ * std::max(launch.rows.count(), 1));
  const auto widest = static_cast<int>(std::clamp<std::int64_t>(fitting, kFewestPacks, kMostChainsInBatch / lanes_));
  const int packs = packs_of(launch);
  const int fewest = (packs + widest - 1) / widest;
  return std::min(packs, (fewest + threads - 1) / threads * threads);
}

void Interpreter::advance(const kernels::Launch& launch, int batch, int batches) {
  const auto first_pack = [&](int number) {
    return static_cast<int>(std::int64_t{packs_of(launch)} * number / batches);
  };
  std::vector<Memory> memories(1 + (launch.helpers != nullptr ? launch.helpers->count : 0));
  std::vector<Registers> registers;
  registers.reserve(memories.size());
  for (Memory& memory : memories) registers.push_back(registers_in(memory = take_registers()));
  machine_.advance(code_.data(), registers[0], launch, first_pack(batch) * lanes_,
                   first_pack(batch + 1) - first_pack(batch), registers.data() + 1);
  const std::scoped_lock lock(mutex_);
  std::ranges::move(memories, std::back_inserter(idle_registers_));
}

Interpreter::Memory Interpreter::take_registers() {
  if (const std::scoped_lock lock(mutex_); !idle_registers_.empty()) {
    Memory memory = std::move(idle_registers_.back());
    idle_registers_.pop_back();
    return memory;
  }
  Memory memory(2 * (real_bytes_ + index_bytes_) / sizeof(CacheLine) + 1);
  machine_.set_up(code_.data(), registers_in(memory));
  return memory;
}

Registers Interpreter::registers_in(Memory& memory) const {
  char* const bytes = reinterpret_cast<char*>(memory.data());
  return {bytes + real_bytes_, bytes + 2 * real_bytes_ + index_bytes_};
}

}  // namespace manychain::interpret
