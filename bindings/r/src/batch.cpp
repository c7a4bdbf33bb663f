// The entry point of `manychain_batch`.
#include "bindings/common/batch.hpp"

#include <cpp11.hpp>
#include <string>
#include <utility>
#include <vector>

#include "convert.hpp"

namespace manychain::r {
namespace {

using namespace cpp11::literals;

// Takes what `batch_set` returns in R.
DataSet to_data_set(const cpp11::list& from, std::string name, const std::string& rows) {
  DataSet set{.name = std::move(name), .arrays = to_arrays(from["data"]), .rows = rows};
  for (const std::string& file : cpp11::as_cpp<std::vector<std::string>>(from["files"])) set.files.emplace_back(file);
  if (cpp11::as_cpp<bool>(from["is_table"])) set.table = "<data>";
  return set;
}

cpp11::list to_r(const bindings::Batch& batch) {
  cpp11::writable::list figures;
  for (const std::vector<double>& column : batch.figures) figures.push_back(cpp11::sexp(cpp11::as_sexp(column)));
  return cpp11::writable::list({"verdicts"_nm = batch.verdicts, "messages"_nm = batch.messages, "json"_nm = batch.json,
                                "positions"_nm = batch.positions, "variables"_nm = batch.variables,
                                "labels"_nm = batch.labels, "figures"_nm = static_cast<SEXP>(figures),
                                "figure_names"_nm = batch.figure_names, "warnings"_nm = batch.warnings,
                                "interrupted"_nm = batch.interrupted});
}

}  // namespace
}  // namespace manychain::r

[[cpp11::register]] cpp11::list native_batch(cpp11::list request, cpp11::list sets, std::vector<std::string> names,
                                             std::string rows, std::string table, bool progress) {
  using namespace manychain;
  return r::guarded([&] {
    bindings::Request asked = r::to_request(request);
    std::vector<DataSet> own;
    own.reserve(names.size());
    for (R_xlen_t i = 0; i < sets.size(); ++i) own.push_back(r::to_data_set(sets[i], names.at(i), rows));
    r::Watcher watcher(progress);
    watcher.attach(asked.options);
    asked.options.on_message = [&](const std::string& text) { watcher.note(text); };
    bindings::Batch batch;
    try {
      batch = bindings::batch(asked, std::move(own), table);
    } catch (...) {
      static_cast<void>(watcher.was_interrupted());
      throw;
    }
    static_cast<void>(watcher.was_interrupted());
    return r::to_r(batch);
  });
}
