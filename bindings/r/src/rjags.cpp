// The chains behind a model of the stand-in for rjags. Its R code is in inst/rjags.
#include <algorithm>
#include <cmath>
#include <cpp11.hpp>
#include <optional>
#include <random>

#include "convert.hpp"
#include "manychain/chains.hpp"
#include "rjags_tallies.hpp"

namespace manychain::r {
namespace {

using cpp11::literals::operator""_nm;

struct Engine {
  Model model;
  Watcher watcher = Watcher();
  std::optional<Chains> chains = {};
  std::vector<std::string> monitors = {};
};

Engine& engine_at(SEXP pointer) { return *cpp11::external_pointer<Engine>(pointer); }

cpp11::list to_list(const Arrays& arrays) {
  cpp11::writable::list list;
  for (const auto& [name, array] : arrays) {
    cpp11::sexp values = cpp11::as_sexp(array.values);
    if (!array.extents.empty()) values.attr("dim") = cpp11::as_sexp(array.extents);
    list.push_back(cpp11::named_arg(name.c_str()) = static_cast<SEXP>(values));
  }
  return list;
}

cpp11::list to_list(const Variable& variable) {
  std::vector<int> roles(variable.roles.size());
  std::ranges::transform(variable.roles, roles.begin(), [](Variable::Role role) { return static_cast<int>(role); });
  return cpp11::writable::list(
      {"name"_nm = variable.name, "extents"_nm = variable.extents, "roles"_nm = roles, "values"_nm = variable.values});
}

std::vector<Arrays> to_states(const cpp11::list& sets) {
  std::vector<Arrays> states;
  for (const SEXP values : sets) states.push_back(to_arrays(values));
  return states;
}

/// Returns `run(engine)`, with the element `interrupted`.
template <class Run>
cpp11::list watched(SEXP pointer, bool progress, const Run& run) {
  Engine& engine = engine_at(pointer);
  engine.watcher.show_progress(progress);
  cpp11::writable::list result = guarded([&] { return run(engine); });
  result.push_back("interrupted"_nm = engine.watcher.was_interrupted());
  return result;
}

}  // namespace
}  // namespace manychain::r

using namespace manychain;     // NOLINT(google-build-using-namespace): cpp11 registers only global functions
using namespace manychain::r;  // NOLINT(google-build-using-namespace)

[[cpp11::register]] cpp11::list rjags_load(std::string name, std::string text, cpp11::list data, cpp11::list inits,
                                           double data_seed) {
  return guarded([&] {
    const Model model = Model::load({.model = name,
                                     .text = text,
                                     .monitors = {"deviance"},
                                     .arrays = to_arrays(data),
                                     .init_arrays = to_states(inits),
                                     .data_seed = static_cast<std::uint64_t>(data_seed),
                                     .dialect = Dialect::kJags});
    cpp11::writable::list variables;
    for (const Variable& variable : model.variables()) variables.push_back(to_list(variable));
    return cpp11::writable::list({"pointer"_nm = cpp11::external_pointer<Engine>(new Engine{model}),
                                  "variables"_nm = variables, "observed"_nm = model.observed_nodes(),
                                  "warnings"_nm = reworded(model.warnings(), bindings::Language::kR)});
  });
}

/// Chains that have not moved yet. `states` are for more chains than there are starts.
[[cpp11::register]] void rjags_start(SEXP pointer, double seed, int chains, double warmup, int threads,
                                     cpp11::list states) {
  Engine& engine = engine_at(pointer);
  guarded([&] {
    RunOptions options{.seed = static_cast<std::uint64_t>(seed),
                       .warmup = static_cast<std::int64_t>(warmup),
                       .chains = chains,
                       .threads = threads > 0 ? std::optional(threads) : std::nullopt,
                       .is_scripted = true};
    engine.watcher.attach(options);
    engine.chains.reset();
    engine.chains.emplace(engine.model, options);
    engine.monitors.clear();
    if (!states.empty()) engine.chains->set_states(to_states(states));
  });
}

/// Ends warm-up first.
[[cpp11::register]] cpp11::list rjags_advance(SEXP pointer, double sweeps, bool progress) {
  return watched(pointer, progress, [&](Engine& engine) {
    Chains& chains = engine.chains.value();
    const std::int64_t before = chains.draws();
    sweeps > 0 ? chains.advance(static_cast<std::int64_t>(sweeps)) : chains.warm_up();
    return cpp11::writable::list({"sweeps"_nm = static_cast<double>(chains.draws() - before)});
  });
}

/// Of the first `real` chains. `of_nodes` is 1 for the likelihoods of the observed nodes, and 2 for their penalties
/// too.
[[cpp11::register]] cpp11::list rjags_sample(SEXP pointer, std::vector<std::string> monitors, int count, int thin,
                                             int real, std::vector<std::string> traced, int of_nodes, bool progress) {
  return watched(pointer, progress, [&](Engine& engine) {
    constexpr std::int64_t kNumbersAtOnce = 1 << 22;
    constexpr int kExplorers = 16;
    Chains& chains = engine.chains.value();
    if (monitors != engine.monitors) chains.monitor(monitors);
    engine.monitors = monitors;
    chains.forget_draws();
    MonitorTally values(chains.monitors(), traced, count, real);
    NodeTally nodes(real);
    const std::int64_t at_once = of_nodes > 0 ? 1 : kNumbersAtOnce / chains.count() / std::ssize(chains.monitors()) + 1;
    for (std::int64_t left = count, asked = 0; left > 0; left -= asked) {
      asked = std::min(left, at_once);
      const Draws draws = chains.draw(asked, thin, chains.count() <= kExplorers ? real : chains.count());
      values.add(draws);
      if (draws.count < asked || engine.watcher.is_stopping()) break;
      if (of_nodes > 0) nodes.add(chains.node_fits(real, of_nodes > 1));
    }
    return cpp11::writable::list(
        {"sweeps"_nm = static_cast<double>(chains.draws()), "values"_nm = values.to_r(), "nodes"_nm = nodes.to_r()});
  });
}

[[cpp11::register]] cpp11::list rjags_states(SEXP pointer) {
  return guarded([&] {
    const Chains& chains = engine_at(pointer).chains.value();
    cpp11::writable::list states;
    for (const Arrays& state : chains.full_states(chains.count())) states.push_back(to_list(state));
    return states;
  });
}

/// On all chains' draws since the last call of `rjags_sample` began.
[[cpp11::register]] cpp11::list rjags_verdict(SEXP pointer) {
  return guarded([&] {
    Summary summary = engine_at(pointer).chains.value().summary();
    // Its advice names options that a script has not.
    std::erase_if(summary.problems, [](const std::string& text) { return text.find("--warmup") != std::string::npos; });
    double least_ess = NAN;
    for (const Parameter& parameter : summary.parameters) least_ess = std::fmin(least_ess, parameter.ess);
    return cpp11::writable::list({"converged"_nm = summary.converged,
                                  "problems"_nm = reworded(summary.problems, bindings::Language::kR),
                                  "ess_per_chain"_nm = least_ess / summary.chains});
  });
}

/// `count` numbers below 2^32, each of which depends on every byte.
[[cpp11::register]] std::vector<double> rjags_scramble(const cpp11::raws& bytes, int count) {
  const std::vector<std::uint32_t> given(RAW(bytes), RAW(bytes) + bytes.size());
  std::vector<std::uint32_t> words(count);
  std::seed_seq(given.begin(), given.end()).generate(words.begin(), words.end());
  return {words.begin(), words.end()};
}
