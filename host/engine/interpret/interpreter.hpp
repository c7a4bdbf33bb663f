#pragma once

#include <mutex>
#include <vector>

#include "host/engine/interpret/machine.hpp"

namespace manychain::interpret {

/// A program that is ready to run at one vector width. Several threads may use it at once.
class Interpreter {
 public:
  /// The processor must have vectors of that many lanes, which are 2 or more.
  Interpreter(const Bytecode& bytecode, int lanes);

  /// Into how many batches the packs of a launch are best divided.
  [[nodiscard]] int batches_for(const kernels::Launch& launch, int threads) const;
  void advance(const kernels::Launch& launch, int batch, int batches);

 private:
  struct alignas(64) CacheLine {
    char bytes[64];  // NOLINT(modernize-avoid-c-arrays)
  };
  using Memory = std::vector<CacheLine>;

  [[nodiscard]] Memory take_registers();
  [[nodiscard]] Registers registers_in(Memory& memory) const;
  [[nodiscard]] int packs_of(const kernels::Launch& launch) const { return (launch.chains + lanes_ - 1) / lanes_; }

  const Machine& machine_;
  int lanes_;
  std::vector<Linked> code_;
  std::size_t real_bytes_;  // on either side of offset 0
  std::size_t index_bytes_;
  std::mutex mutex_;
  std::vector<Memory> idle_registers_;  // with their constants set
};

}  // namespace manychain::interpret
