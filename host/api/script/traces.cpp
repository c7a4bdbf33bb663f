#include "host/api/script/traces.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <unordered_map>

namespace manychain::script {

TraceSink::TraceSink(const std::vector<const Trace*>& traces, const std::filesystem::path& folder)
    : start_(std::ranges::min(traces, {}, &Trace::start)->start), spool_(folder) {
  std::unordered_map<std::string, std::size_t> positions;
  for (const Trace* trace : traces) {
    end_ = std::max(end_, trace->end);
    thin_ = std::gcd(thin_, std::gcd(trace->thin, trace->start - start_));
    Kept& kept = kept_.emplace_back(Kept{trace});
    for (const graph::Monitor& monitor : trace->monitors) {
      const auto [entry, is_new] = positions.emplace(monitor.name, positions.size());
      if (is_new) monitors_.push_back(monitor);
      kept.positions.push_back(entry->second);
    }
  }
}

void TraceSink::append(std::span<const double> draw) {
  const std::int64_t before = start_ + thin_ * seen_++;
  std::vector<double> wanted;
  for (Kept& kept : kept_) {
    const Trace& trace = *kept.trace;
    if (before < trace.start || before >= trace.end || (before - trace.start) % trace.thin != 0) continue;
    kept.offsets.push_back(spooled_ + wanted.size());
    for (std::size_t first = 0; first < draw.size(); first += monitors_.size()) {
      for (const std::size_t position : kept.positions) wanted.push_back(draw[first + position]);
    }
  }
  if (!wanted.empty()) spool_.append(wanted);
  spooled_ += wanted.size();
}

void TraceSink::keep(std::size_t /*numbers_in_a_draw*/, std::int64_t /*draws*/, int /*stride*/) {
  throw std::logic_error("a script's draws were thinned beyond what it asked for");
}

std::vector<output::Series> TraceSink::series(const Trace& trace, std::int64_t end) {
  const Kept& kept = *std::ranges::find(kept_, &trace, &Kept::trace);
  const std::int64_t draws = std::min((end - trace.start - 1) / trace.thin + 1, std::ssize(kept.offsets));
  const std::span<const double> numbers = spool_.numbers();
  std::vector<output::Series> all;
  for (std::size_t value = 0; value < trace.monitors.size() && draws > 0; ++value) {
    all.push_back({trace.monitors[value].name, draws, trace.start + 1, trace.thin,
                   [&kept, numbers, value](std::int64_t draw, int chain) {
                     return numbers[kept.offsets[draw] + chain * kept.positions.size() + value];
                   }});
  }
  return all;
}

}  // namespace manychain::script
