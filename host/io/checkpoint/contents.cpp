#include "host/io/checkpoint/contents.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/engine/backend/digest.hpp"
#include "host/engine/backend/embedded_headers.hpp"
#include "host/engine/run/partition.hpp"
#include "host/io/checkpoint/file.hpp"

namespace manychain::checkpoint {
namespace {

Header header_of(const Contents& contents, const run::State& state, const run::Ensemble& chains) {
  const backend::Shape& shape = chains.shape();
  const auto places = static_cast<int>(std::min<std::int64_t>(shape.kept_places, chains.draws()));
  return {MANYCHAIN_VERSION,
          contents.identity,
          digest_of_program(contents.job),
          shape,
          {chains.sweeps(), chains.draws()},
          places,
          state,
          contents.recording,
          static_cast<int>(contents.job.names.size()),
          contents.job.witnesses,
          contents.unknowns,
          chains.filled_places(backend::Series::kMarks)};
}

void put_numbers(const Header& header, const Contents& contents, const run::Ensemble& chains, const PutNumbers& put) {
  for (const run::Slab slab : chains.slabs()) {
    for (const std::vector<double>& rows : chains.values(run::counting(slab.first, slab.count)))
      put(contents.elements(rows));
  }
  for (const run::Slab slab : chains.slabs()) put(chains.read(slab));
  for (int quantity = 0; quantity < header.shape.rows.watched; ++quantity) put(chains.kept(quantity, header.places));
  put(chains.marks(0, header.shape.rows.watched));
  if (contents.spool != nullptr) put(contents.spool->numbers());
}

}  // namespace

void write_run(const std::filesystem::path& file, const Contents& contents, const run::State& state,
               const run::Ensemble& chains, const std::function<void()>& before_replacing) {
  const Header header = header_of(contents, state, chains);
  write_file(file, encode(header), [&](const PutNumbers& put) {
    put_numbers(header, contents, chains, put);
    if (before_replacing) before_replacing();
  });
}

std::string bytes_of_run(const Contents& contents, const run::State& state, const run::Ensemble& chains) {
  const Header header = header_of(contents, state, chains);
  const std::size_t of_chain = count_elements(header.unknowns) + header.shape.rows.count() +
                               static_cast<std::size_t>(header.places + header.mark_places) * header.shape.rows.watched;
  return to_bytes(
      encode(header), [&](const PutNumbers& put) { put_numbers(header, contents, chains, put); },
      of_chain * header.shape.chains + (contents.spool != nullptr ? contents.spool->numbers().size() : 0));
}

/// The tables of reals are left out. They follow from the data, and their last bits from the machine's libm.
std::string digest_of_program(const run::Job& job) {
  std::string parts = fmt::format("{} {} {} ", run::kWarmupStateRevision, job.rows.values, job.rows.tallies);
  parts += backend::digest(job.program.source) + backend::digest(backend::bytes_of(job.indices));
  for (const backend::EmbeddedHeader& header : backend::embedded_headers()) parts += backend::digest(header.text);
  return backend::digest(parts);
}

std::size_t count_elements(const std::vector<Unknowns>& unknowns) {
  std::size_t count = 0;
  for (const Unknowns& each : unknowns) count += each.offsets.size();
  return count;
}

}  // namespace manychain::checkpoint
