#include "host/engine/backend/gpu_program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "host/engine/backend/cache.hpp"
#include "host/system/process.hpp"
#include "host/system/thread_pool.hpp"

namespace manychain::backend {
namespace {

/// The log, which has no NUL, is kept before the code, for the report.
std::string as_entry(const GpuCode& code) { return code.log + '\0' + code.cubin; }

GpuCode from_entry(const std::string& bytes) {
  const std::size_t end = bytes.find('\0');
  return {bytes.substr(end + 1), bytes.substr(0, end)};
}

/// Every unit would give the same warning of the cache.
Messages without_repeats(Messages messages) {
  if (!messages) return nullptr;
  return [messages = std::move(messages), told = std::make_shared<std::set<std::string>>()](const std::string& text) {
    if (told->insert(text).second) messages(text);
  };
}

Linkage linkage_of(const Program& program, int architecture) {
  const bool is_whole = !program.units || !cubin_architecture(architecture) ||
                        system::environment_variable("MANYCHAIN_GPU_INLINE") == "1";
  return is_whole ? Linkage::kWhole : Linkage::kLeanUnit;
}

/// ptxas counts the registers that a call saves as spills. But those are at most half of all, and are loaded once each.
GpuCode compile_unit(const Unit& unit, int architecture, Linkage linkage) {
  constexpr int kMostSavedBytes = 256;
  GpuCode code = compile_for_gpu(unit.source, architecture, /*with_report=*/true, linkage);
  const int stored = greatest_before(code.log, " bytes spill stores");
  const bool has_spilled = stored > kMostSavedBytes || stored != greatest_before(code.log, " bytes spill loads");
  if (linkage != Linkage::kLeanUnit || !has_spilled || stored <= unit.harmless_spills) return code;
  return compile_for_gpu(unit.source, architecture, /*with_report=*/true, Linkage::kUnit);
}

}  // namespace

int greatest_before(const std::string& log, std::string_view label) {
  int greatest = 0;
  for (std::size_t end = log.find(label); end != std::string::npos; end = log.find(label, end + 1)) {
    const std::size_t start = log.find_last_not_of("0123456789", end - 1) + 1;
    if (start < end) greatest = std::max(greatest, std::stoi(log.substr(start, end - start)));
  }
  return greatest;
}

GpuProgram::GpuProgram(const Program& program, int architecture, int threads, Messages messages)
    : architecture_(cubin_architecture(architecture).value_or(architecture)),
      linkage_(linkage_of(program, architecture)),
      threads_(threads),
      has_teams_(program.has_teams),
      messages_(without_repeats(std::move(messages))) {
  units_ = linkage_ == Linkage::kLeanUnit ? program.units() : std::vector<Unit>{{"whole program", program.source}};
  for (Unit& unit : units_) unit.source.insert(0, has_teams_ ? "#define MC_TEAMS 1\n" : "");
  // The first has the entry point. The others are those of a plain run.
  if (program.is_joint) units_[0].source.insert(0, "#define MC_JOINT\n");
}

kernels::Word GpuProgram::optional_samplers() const {
  kernels::Word samplers = 0;
  for (const Unit& unit : units_) samplers |= unit.sampler;
  return samplers;
}

int GpuProgram::compile(const std::vector<std::size_t>& wanted) {
  struct Task {
    std::size_t unit;
    CacheEntry entry;
    GpuCode code = {};
  };
  const std::string toolchain = gpu_toolchain(architecture_, linkage_);
  std::vector<Task> tasks;
  for (const std::size_t unit : wanted) {
    if (codes_.contains(unit)) continue;
    CacheEntry entry(units_[unit].source, fmt::format("{} {}", toolchain, units_[unit].harmless_spills), messages_);
    if (const std::optional<Binary> found = entry.read()) {
      codes_[unit] = from_entry(found->bytes);
    } else {
      tasks.push_back({unit, std::move(entry)});
    }
  }
  // The longest go first, so that the threads end together.
  std::ranges::sort(tasks, std::greater{}, [&](const Task& task) { return units_[task.unit].source.size(); });
  system::ThreadPool(threads_).run(tasks.size(), [&](std::size_t i) {
    tasks[i].code = compile_unit(units_[tasks[i].unit], architecture_, linkage_);
  });
  for (Task& task : tasks) {
    static_cast<void>(task.entry.write(as_entry(task.code)));
    codes_[task.unit] = std::move(task.code);
  }
  return static_cast<int>(tasks.size());
}

GpuCode GpuProgram::link(kernels::Word samplers) {
  std::vector<std::size_t> wanted;
  for (std::size_t i = 0; i < units_.size(); ++i) {
    if (units_[i].stands_in == ((units_[i].sampler & ~samplers) != 0)) wanted.push_back(i);
  }
  compile(wanted);
  std::vector<GpuCode> codes;
  codes.reserve(wanted.size());
  for (const std::size_t unit : wanted) codes.push_back(codes_[unit]);
  return linkage_ == Linkage::kLeanUnit ? link_for_gpu(codes, architecture_) : codes[0];
}

GpuReport GpuProgram::compile_all() {
  std::vector<std::size_t> all(units_.size());
  std::iota(all.begin(), all.end(), 0);
  GpuReport report{.gpu = fmt::format("sm_{}", architecture_), .has_teams = has_teams_, .compiled = compile(all)};
  for (const auto& [unit, code] : codes_) {
    if (units_[unit].stands_in) continue;
    report.procedures.push_back({units_[unit].name, greatest_before(code.log, " bytes stack frame"),
                                 greatest_before(code.log, " bytes spill stores"),
                                 greatest_before(code.log, " bytes spill loads")});
  }
  for (kernels::Word samplers = 0; samplers <= kernels::kAllSamplers; ++samplers) {
    if ((samplers & ~optional_samplers()) != 0) continue;
    const std::string log = link(samplers).log;
    const std::string name = fmt::format("{}{}{}", linkage_ == Linkage::kLeanUnit ? "own updates" : units_[0].name,
                                         (samplers & kernels::kHmcSampler) != 0 ? " + HMC" : "",
                                         (samplers & kernels::kJumpSampler) != 0 ? " + jumps" : "");
    report.kernels.push_back({name, greatest_before(log, " registers"),
                              greatest_before(log, linkage_ == Linkage::kLeanUnit ? " stack" : " bytes stack frame")});
  }
  return report;
}

}  // namespace manychain::backend
