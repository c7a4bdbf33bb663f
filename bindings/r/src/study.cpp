// The entry points of `simulate_data` and `manychain_study`.
#include "bindings/common/study.hpp"

#include <algorithm>
#include <cmath>
#include <cpp11.hpp>
#include <string>
#include <vector>

#include "convert.hpp"

namespace manychain::r {
namespace {

using namespace cpp11::literals;

// Takes what `new_simulation` returns in R.
Simulation to_simulation(const cpp11::list& from) {
  using Texts = std::vector<std::string>;
  const auto files = cpp11::as_cpp<Texts>(from["files"]);
  return {{files.begin(), files.end()}, to_arrays(from["values"]), cpp11::as_cpp<Texts>(from["response"])};
}

cpp11::sexp with_na(std::vector<double> values) {
  std::ranges::replace_if(
      values, [](double x) { return std::isnan(x); }, NA_REAL);
  return cpp11::as_sexp(values);
}

cpp11::list to_r(const bindings::Simulated& simulated) {
  cpp11::writable::list sets;
  std::vector<double> truth;
  for (const SimulatedSet& set : simulated.sets) {
    cpp11::writable::list data;
    std::vector<std::string> names;
    names.reserve(set.data.size());
    for (const auto& [name, array] : set.data) {
      cpp11::sexp values = with_na(array.values);
      if (!array.extents.empty()) values.attr("dim") = array.extents;
      data.push_back(values);
      names.push_back(name);
    }
    // The list has room to spare until it is converted.
    cpp11::sexp whole = static_cast<SEXP>(data);
    whole.attr("names") = names;
    sets.push_back(whole);
    truth.insert(truth.end(), set.truth.begin(), set.truth.end());
  }
  return cpp11::writable::list({"data"_nm = static_cast<SEXP>(sets), "truth"_nm = with_na(truth),
                                "names"_nm = simulated.names, "warnings"_nm = simulated.warnings});
}

}  // namespace
}  // namespace manychain::r

[[cpp11::register]] cpp11::list native_simulate(cpp11::list request, cpp11::list simulation, double sets) {
  using namespace manychain;
  return r::guarded(
      [&] { return r::to_r(bindings::simulate(r::to_request(request), r::to_simulation(simulation), sets)); });
}

[[cpp11::register]] cpp11::list native_study(cpp11::list request, cpp11::list simulation, double sets,
                                             std::string table, bool progress) {
  using namespace manychain;
  using namespace cpp11::literals;
  return r::guarded([&]() -> cpp11::list {
    bindings::Request asked = r::to_request(request);
    const Simulation how = r::to_simulation(simulation);
    r::Watcher watcher(progress);
    watcher.attach(asked.options);
    asked.options.on_message = [&](const std::string& text) { watcher.note(text); };
    bindings::Studied study;
    try {
      study = bindings::study(asked, how, sets, table);
    } catch (...) {
      static_cast<void>(watcher.was_interrupted());
      throw;
    }
    static_cast<void>(watcher.was_interrupted());
    return cpp11::writable::list({"json"_nm = study.json, "table"_nm = study.table, "warnings"_nm = study.warnings});
  });
}
