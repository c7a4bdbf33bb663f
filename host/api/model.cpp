#include "manychain/model.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <set>

#include "host/api/loaded.hpp"
#include "host/api/snapshot.hpp"
#include "host/api/variables.hpp"
#include "host/compiler/plan/explain.hpp"
#include "host/compiler/propriety/propriety.hpp"
#include "host/engine/backend/cache.hpp"
#include "host/engine/backend/gpu_program.hpp"
#include "host/engine/run/shape.hpp"
#include "host/engine/run/stopwatch.hpp"
#include "host/system/folders.hpp"
#include "manychain/chains.hpp"

namespace manychain {
namespace {

int architecture_of(const std::string& gpu) {
  constexpr std::string_view kPrefix = "sm_";
  int number = 0;
  const char* const end = gpu.data() + gpu.size();
  if (!boost::istarts_with(gpu, kPrefix) || std::from_chars(gpu.data() + kPrefix.size(), end, number).ptr != end ||
      number < 10) {
    text::fail(fmt::format("--gpu takes a compute capability such as sm_90, not `{}`", gpu),
               {.help = "`manychain devices` shows it on the machine that has the GPU"});
  }
  return number;
}

}  // namespace

Model::Model(std::shared_ptr<const Loaded> loaded) : loaded_(std::move(loaded)) {}

Model Model::load(const ModelFiles& files) {
  run::Stopwatch stopwatch;
  return Model(std::make_shared<const Loaded>(Loaded{api::read_problem(api::read_sources(files)), stopwatch.lap()}));
}

const std::vector<std::string>& Model::warnings() const { return loaded_->problem.warnings; }

std::vector<Variable> Model::variables() const {
  return api::variables_of(loaded_->problem.graph, loaded_->problem.labelling);
}

std::vector<std::string> Model::observed_nodes() const { return api::names_of_observed(loaded_->problem.graph); }

Summary Model::run(const RunOptions& options, const Output& output) const {
  return Chains(*this, options, output).finish();
}

void Model::check(const RunOptions& options) const {
  constexpr int kStarts = run::kExplorers;
  run::check_options(options);
  const api::Compiled compiled = api::compile(loaded_->problem, options);
  const int each_file = static_cast<int>(loaded_->problem.inits.size());
  api::make_job(loaded_->problem, compiled).starts(std::max(kStarts, each_file), options.seed);
}

GpuReport Model::compile(const std::string& gpu, const RunOptions& options) const {
  run::Stopwatch stopwatch;
  const int architecture = architecture_of(gpu);
  run::check_options(options);
  if (const std::optional<std::string> cause = backend::why_no_nvrtc(architecture)) throw MachineError(*cause);
  const api::Compiled compiled = api::compile(loaded_->problem, options);
  run::Job job = api::make_job(loaded_->problem, compiled);
  const std::optional<int> team = run::forced_team(job);
  job.program.has_teams = team ? *team > 1 : job.has_teams;
  // A run only warns of a cache that it cannot use, but here that is the whole task.
  const system::TemporaryFolder trial(backend::open_cache_folder());
  GpuReport report = backend::GpuProgram(job.program, architecture, compiled.threads, options.on_message).compile_all();
  using kernels::Path;
  for (const Path path : {Path::kFromPrior, Path::kFromFitted}) {
    const bool is_needed = options.evidence || (path == Path::kFromPrior && options.method != Method::kMcmc);
    std::optional<run::Job> tempered = is_needed ? job.on_path(path) : std::nullopt;
    if (!tempered) continue;
    // Particles have no teams.
    for (const bool has_teams : std::set{false, job.program.has_teams && path == Path::kFromPrior}) {
      tempered->program.has_teams = has_teams;
      static_cast<void>(
          backend::GpuProgram(tempered->program, architecture, compiled.threads, options.on_message).compile_all());
    }
  }
  if (options.evidence && std::exchange(job.program.has_teams, false))
    static_cast<void>(
        backend::GpuProgram(job.program, architecture, compiled.threads, options.on_message).compile_all());
  report.seconds = loaded_->seconds + stopwatch.lap();
  return report;
}

std::string Model::explain(const RunOptions& options) const {
  const api::Problem& problem = loaded_->problem;
  const plan::Plan plan = plan::plan_sweep(problem.graph, problem.watched(), options);
  propriety::require_finite_mass(problem.graph, plan, problem.inits);
  return plan::explain(problem.graph, plan);
}

std::string Model::generated_source(const RunOptions& options) const {
  return api::compile(loaded_->problem, options).code.program.source;
}

std::string Model::ir(const RunOptions& options) const { return to_string(api::listing_of(loaded_->problem, options)); }

}  // namespace manychain
