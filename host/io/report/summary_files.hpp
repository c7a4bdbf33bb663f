// The table of the parameters as a file, in the format that its ending names.
#pragma once

#include <filesystem>

#include "host/io/output/claims.hpp"
#include "host/io/output/staged.hpp"
#include "manychain/output.hpp"

namespace manychain::report {

/// Throws InputError for an unknown ending, and as `Claims::write` does.
void claim_summaries(const std::vector<std::filesystem::path>& files, output::Claims& claims);

void write_summary(output::StagedFiles& files, const std::filesystem::path& file, const Summary& summary);
void write_summary(output::StagedFiles& files, const std::filesystem::path& file, const DrawsSummary& summary);

}  // namespace manychain::report
