// What rank 0 can ask of each rank, itself included, and how a rank obeys.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "host/engine/backend/chains.hpp"
#include "manychain/detail/ranks.hpp"

namespace manychain::run {

/// Most call the function of backend::Chains that has their name.
enum class Verb {
  kOpen,  // a device, with `count` threads or else the default; it answers with its free bytes, and a GPU's UUID
  kLoad,  // chains of another shape keep the kernel of those before
  kStart,
  kWrite,
  kRead,  // the first `count` indices are chains, and the rest rows
  kCopy,
  kTune,
  kAdvance,
  kMoments,
  kWeightedMoments,
  kTallySums,
  kChainMeans,  // of every `count`th chain, and then the least and the greatest of all that are finite
  kKept,
  kWriteKept,
  kLeave,  // for good, or if `count` is 1, for a batch
};

constexpr std::array kVerbNames{"open",       "load",        "start",   "write",      "read",
                                "copy",       "tune",        "advance", "moments",    "weighted_moments",
                                "tally_sums", "chain_means", "kept",    "write_kept", "leave"};
static_assert(kVerbNames.size() == static_cast<std::size_t>(Verb::kLeave) + 1);

/// The part of an order that has a fixed size.
struct Command {
  Verb verb = Verb::kLeave;
  int first = 0;
  int count = 0;
  int places = 0;
  backend::Series series = backend::Series::kDraws;
  bool with_log_density = false;
  Backend backend = Backend::kCpu;
  Execution execution = Execution::kAuto;
  kernels::Word samplers = 0;
  std::int64_t sweeps_ahead = 0;
  backend::Clock clock = {};
  backend::Shape shape = {};
  std::uint64_t seed = 0;
};

struct Order {
  Command command;
  std::span<const double> reals = {};
  std::span<const int> indices = {};
  std::string_view source = {};
  std::span<const interpret::Instruction> bytecode = {};
  std::span<const backend::Unit> units = {};
  const detail::Entry* entry = nullptr;  // it does not travel
};

class Worker {
 public:
  /// Without a device of the right back end, it opens one when it is told to.
  Worker(detail::Ranks::Place place, std::shared_ptr<backend::Device> device);

  void take(std::shared_ptr<backend::Device> device) { device_ = std::move(device); }
  [[nodiscard]] std::vector<double> obey(const Order& order);

  [[nodiscard]] backend::Device& device() const { return *device_; }

 private:
  [[nodiscard]] std::vector<double> open(const Command& command);
  void load(const Order& order);
  [[nodiscard]] std::vector<double> chain_means(int quantity, int stride) const;

  detail::Ranks::Place place_;
  std::shared_ptr<backend::Device> device_;
  backend::Kernel kernel_;
  std::unique_ptr<backend::Chains> chains_;  // null if there are more ranks than blocks of chains, and it has none
  backend::Shape shape_;
};

}  // namespace manychain::run
