#include "host/engine/run/exchangeable.hpp"

#include <algorithm>

namespace manychain::run {
namespace {

bool ascends_in_all(const Exchangeable& set, const Ensemble& chains) {
  const std::vector<double> values = chains.read_of_all(set.rows);
  for (std::size_t first = 0; first < values.size(); first += set.rows.size()) {
    if (!std::ranges::is_sorted(std::span(values).subspan(first, set.rows.size()))) return false;
  }
  return true;
}

void sort_rows(const Exchangeable& set, std::vector<double>& chain) {
  std::vector<std::vector<double>> members;
  members.reserve(set.rows.size());
  for (const int row : set.rows) members.emplace_back(chain.begin() + row, chain.begin() + row + set.width);
  std::ranges::stable_sort(members, {}, [](const std::vector<double>& member) { return member[0]; });
  for (std::size_t i = 0; i < members.size(); ++i) std::ranges::copy(members[i], chain.begin() + set.rows[i]);
}

}  // namespace

void put_in_order(std::span<const Exchangeable> sets, Ensemble& chains) {
  if (std::ranges::all_of(sets, [&](const Exchangeable& set) { return ascends_in_all(set, chains); })) return;
  std::vector<std::vector<double>> values = chains.values(chains.spread(chains.shape().chains));
  for (std::vector<double>& chain : values) {
    for (const Exchangeable& set : sets) sort_rows(set, chain);
  }
  chains.start(std::move(values));
}

}  // namespace manychain::run
