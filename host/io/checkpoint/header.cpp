// The names below are the keys of the file. Only those under `warmup` may change without a new format version.
#include "host/io/checkpoint/header.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

using nlohmann::json;

namespace manychain::kernels {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rows, values, tallies, watched)

// As bytes, which take a third of the memory.
void to_json(json& to, const std::vector<SuperchainMoments>& moments) {
  json::binary_t::container_type bytes(moments.size() * sizeof(SuperchainMoments));
  std::memcpy(bytes.data(), moments.data(), bytes.size());
  to = json::binary(std::move(bytes));
}

void from_json(const json& from, std::vector<SuperchainMoments>& moments) {
  moments.resize(from.get_binary().size() / sizeof(SuperchainMoments));
  std::memcpy(static_cast<void*>(moments.data()), from.get_binary().data(), moments.size() * sizeof(SuperchainMoments));
}

}  // namespace manychain::kernels

namespace manychain::backend {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shape, rows, chains, superchains, kept_places, team)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Clock, sweeps, draws)

}  // namespace manychain::backend

namespace manychain::run {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Selection, chains, values, thin, draws)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Traces, chains, values, sweeps, frames)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recording, selection, traces, trace_stride)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Halfway, goal, draws, moments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SamplingState, goal, halfway, ess, had_heavy_tail)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Step, kind, sweeps, recentres)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SamplerSelection::Contender, work, sweeps_per_draw, sweeps, passed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SamplerSelection::State, uses_hmc, contenders, work, work_at_last_hmc,
                                   has_retried_settled)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stretch, earlier, earlier_draws, whole, draws, log_densities)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WarmupState, agenda, has_failed, has_diverged, strayed_until, settings,
                                   sampler_selection, windows)

}  // namespace manychain::run

namespace manychain::checkpoint {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Identity, model, data, inits, watched, flags)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Header, release, identity, program, shape, clock, places, recording)

std::string encode(const Header& header) {
  json all = header;
  all["sampling"] = header.state.sampling;
  all["warmup"] = header.state.warmup;
  std::string bytes;
  json::to_cbor(all, bytes);
  return bytes;
}

Header decode(const std::string& bytes, const std::string& program) {
  const json all = json::from_cbor(bytes);
  auto header = all.get<Header>();
  all.at("sampling").get_to(header.state.sampling);
  if (header.program == program) all.at("warmup").get_to(header.state.warmup);
  return header;
}

}  // namespace manychain::checkpoint
