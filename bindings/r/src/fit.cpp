// The entry points of `manychain`, `update`, `check_model`, `explain_model` and `compare_fits`.
#include "bindings/common/fit.hpp"

#include <algorithm>
#include <cpp11.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "convert.hpp"

namespace manychain::r {
namespace {

using namespace cpp11::literals;

// As [iteration, chain, variable].
cpp11::sexp to_r(const Draws& draws) {
  if (draws.values.empty()) return R_NilValue;
  const auto count = static_cast<std::size_t>(draws.count);
  const auto chains = static_cast<std::size_t>(draws.chains);
  const std::size_t names = draws.names.size();
  cpp11::sexp array =
      cpp11::safe[Rf_alloc3DArray](REALSXP, static_cast<int>(count), draws.chains, static_cast<int>(names));
  double* to = REAL(array);
  constexpr std::size_t kBlock = 64;  // draws at a time, so that both sides of the transposition stay in the cache
  for (std::size_t first = 0; first < count; first += kBlock) {
    const std::size_t end = std::min(count, first + kBlock);
    for (std::size_t chain = 0; chain < chains; ++chain) {
      for (std::size_t name = 0; name < names; ++name) {
        for (std::size_t draw = first; draw < end; ++draw) {
          to[(name * chains + chain) * count + draw] = draws.values[(draw * chains + chain) * names + name];
        }
      }
    }
  }
  array.attr("dimnames") = cpp11::writable::list(
      {"iteration"_nm = R_NilValue, "chain"_nm = R_NilValue, "variable"_nm = cpp11::as_sexp(draws.names)});
  return array;
}

cpp11::sexp to_r(const std::vector<Variable>& variables) {
  cpp11::writable::list result;
  for (const Variable& variable : variables) {
    cpp11::writable::list levels;
    for (const Factor& factor : variable.factors) levels.push_back(cpp11::sexp(cpp11::as_sexp(factor.levels)));
    result.push_back(cpp11::writable::list({"name"_nm = variable.name, "levels"_nm = static_cast<SEXP>(levels)}));
  }
  return static_cast<SEXP>(result);
}

cpp11::sexp to_raw(const std::string& bytes) {
  cpp11::sexp raw = cpp11::safe[Rf_allocVector](RAWSXP, static_cast<R_xlen_t>(bytes.size()));
  std::copy(bytes.begin(), bytes.end(), RAW(raw));
  return raw;
}

cpp11::list to_r(const bindings::Fit& fit) {
  const Draws& monitors = fit.draws.monitors;
  return cpp11::writable::list({"json"_nm = to_json(fit.summary), "interrupted"_nm = fit.summary.interrupted,
                                "draws"_nm = to_r(monitors), "predictions"_nm = to_r(fit.draws.predictions),
                                "log_lik"_nm = to_r(fit.draws.log_likelihoods),
                                "thin"_nm = static_cast<double>(monitors.thin), "variables"_nm = to_r(fit.variables),
                                "warnings"_nm = fit.warnings, "checkpoint"_nm = to_raw(fit.checkpoint)});
}

}  // namespace
}  // namespace manychain::r

[[cpp11::register]] cpp11::list native_fit(cpp11::list request, cpp11::raws checkpoint, bool progress) {
  using namespace manychain;
  return r::guarded([&] {
    bindings::Request asked = r::to_request(request);
    r::Watcher watcher(progress);
    watcher.attach(asked.options);
    asked.options.on_message = [&](const std::string& text) { watcher.note(text); };
    bindings::Fit fit;
    try {
      fit = bindings::fit(asked, r::bytes_of(checkpoint));
    } catch (...) {
      static_cast<void>(watcher.was_interrupted());
      throw;
    }
    // The summary says whether Ctrl-C came in time to cut the run short.
    static_cast<void>(watcher.was_interrupted());
    return r::to_r(fit);
  });
}

[[cpp11::register]] std::vector<std::string> native_check(cpp11::list request) {
  using namespace manychain;
  return r::guarded([&] { return bindings::check(r::to_request(request)); });
}

[[cpp11::register]] std::string native_explain(cpp11::list request, std::string what) {
  using namespace manychain;
  return r::guarded([&] { return bindings::explain(r::to_request(request), what); });
}

[[cpp11::register]] std::string native_compare(std::vector<std::string> names, std::vector<std::string> summaries) {
  using namespace manychain;
  return r::guarded([&] {
    std::vector<std::pair<std::string, std::string>> named;
    named.reserve(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) named.emplace_back(names[i], summaries.at(i));
    return to_json(compare_json(named));
  });
}
