// What goes into a run's checkpoint, in the order of docs/checkpoints.md.
#pragma once

#include <filesystem>
#include <functional>

#include "host/io/checkpoint/header.hpp"
#include "host/io/output/spool.hpp"

namespace manychain::checkpoint {

/// What a checkpoint holds beside the state and the chains.
struct Contents {
  Identity identity;
  const run::Job& job;
  const std::vector<Unknowns>& unknowns;
  /// Their values, given a chain's value rows.
  std::function<std::vector<double>(std::span<const double> rows)> elements;
  run::Recording& recording;
  output::Spool* spool;  // null unless draws are saved
};

/// Replaces the file whole or not at all, after calling `before_replacing`. Throws MachineError if it cannot.
void write_run(const std::filesystem::path& file, const Contents& contents, const run::State& state,
               const run::Ensemble& chains, const std::function<void()>& before_replacing = nullptr);

/// The same bytes in memory.
[[nodiscard]] std::string bytes_of_run(const Contents& contents, const run::State& state, const run::Ensemble& chains);

/// Only a program with the same digest can read the rows of the chains and the state of warm-up.
[[nodiscard]] std::string digest_of_program(const run::Job& job);

[[nodiscard]] std::size_t count_elements(const std::vector<Unknowns>& unknowns);

}  // namespace manychain::checkpoint
