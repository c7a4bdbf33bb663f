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

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Shape, rows, chains, superchains, kept_places, team, mark_places)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Clock, sweeps, draws)

}  // namespace manychain::backend

namespace manychain::run {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Selection, chains, values, thin, draws, goes_on)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Traces, chains, values, sweeps, frames)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Sequel, parted_at, clock, values, doublings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Recording, selection, traces, trace_stride, sequel)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Halfway, goal, draws, moments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SamplingState, goal, halfway, later, ess, had_heavy_tail, keeps_draws)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Step, kind, sweeps, may_change_coordinates, number)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SamplerSelection::Record, work, sweeps_per_draw, sweeps, spent, spent_by_all, passed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SamplerSelection::State, chosen, records, has_retried_settled)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Batches, mcse, freedom, of_halves, of_chain)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stretch, earlier, earlier_draws, whole, draws, log_densities, chains, batches,
                                   batched_share, folded_rhats, f_ratios)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mode, means, variances, log_density, chains, finders, visits, stay, share)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModesState, modes, are_traps, slides, next_slide_trial)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WarmupState, agenda, stage, home, scouting_rounds, trapped_in, belongs_on_gpu, rungs,
                                   ladder_trials, has_failed, has_warned, has_diverged, strayed_until, agreed_at,
                                   longest_stray, least_draws, settings, sampler_selection, windows, modes)

}  // namespace manychain::run

namespace manychain::checkpoint {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Identity, model, data, inits, watched, flags)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Unknowns, name, extents, offsets)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Header, release, identity, program, shape, clock, places, recording,
                                                monitors, witnesses, unknowns, mark_places)

std::string encode(const Header& header) {
  json all = header;
  all["sampling"] = header.state.sampling;
  all["asked_chains"] = header.state.asked_chains;
  all["warmup"] = header.state.warmup;
  all["warmup"]["is_in_stretch"] = header.state.is_in_stretch;
  std::string bytes;
  json::to_cbor(all, bytes);
  return bytes;
}

Header decode(const std::string& bytes, const std::string& program) {
  const json all = json::from_cbor(bytes);
  auto header = all.get<Header>();
  all.at("sampling").get_to(header.state.sampling);
  header.state.asked_chains = all.value("asked_chains", 0);
  if (header.program != program) return header;
  all.at("warmup").get_to(header.state.warmup);
  all.at("warmup").at("is_in_stretch").get_to(header.state.is_in_stretch);
  return header;
}

}  // namespace manychain::checkpoint
