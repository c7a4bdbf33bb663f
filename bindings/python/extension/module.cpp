// manychain._core. Its types are in _core.pyi, and all that is Python's own business is in the Python files.
#include <nanobind/nanobind.h>

#include <chrono>
#include <exception>
#include <utility>

#include "bindings/common/messages.hpp"
#include "request.hpp"
#include "result.hpp"
#include "text.hpp"

namespace manychain::python {
namespace {

/// What `call` returns, with the library's exceptions raised as those of _errors.py.
template <class Call>
auto translated(const Call& call) {
  try {
    return call();
  } catch (const nb::python_error&) {
    throw;
  } catch (const std::exception&) {
    const bindings::Failure failure = bindings::current_failure(bindings::Language::kPython);
    const nb::object type =
        nb::module_::import_("manychain._errors").attr(failure.is_of_input ? "InputError" : "MachineError");
    const nb::object error = type(text_of(failure.message));
    if (failure.line) error.attr("line") = *failure.line;
    PyErr_SetObject(type.ptr(), error.ptr());
    throw nb::python_error();
  }
}

template <class Call>
auto without_gil(const Call& call) {
  const nb::gil_scoped_release released;
  return call();
}

/// The library's callbacks must not throw. Returns whether this one went well and did not return False.
bool call_back(nb::handle callback, const std::string& line) {
  const nb::gil_scoped_acquire acquired;
  try {
    return !callback(text_of(line)).is(nb::bool_(false));
  } catch (nb::python_error& error) {
    error.discard_as_unraisable(callback);
    return false;
  }
}

/// A launch may last microseconds, and taking the lock from a busy thread takes milliseconds.
auto seldom(nb::handle on_progress) {
  using Clock = std::chrono::steady_clock;
  return [on_progress, due = Clock::time_point(), goes_on = true](const Progress& progress) mutable {
    constexpr std::chrono::milliseconds kPause(50);
    if (goes_on && Clock::now() >= due) {
      goes_on = call_back(on_progress, to_string(progress));
      due = Clock::now() + kPause;
    }
    return goes_on;
  };
}

nb::dict fit(nb::handle given, const nb::bytes& checkpoint, nb::handle on_progress, nb::handle on_note) {
  return translated([&] {
    bindings::Request request = request_of(given);
    request.options.on_progress = seldom(on_progress);
    request.options.on_message = [&](const std::string& note) { call_back(on_note, note); };
    const std::string_view state(checkpoint.c_str(), checkpoint.size());
    return result_of(without_gil([&] { return bindings::fit(request, state); }));
  });
}

nb::dict batch(nb::handle given, nb::handle sets, nb::handle table, nb::handle on_progress, nb::handle on_note) {
  return translated([&] {
    bindings::Request request = request_of(given);
    request.options.on_progress = seldom(on_progress);
    request.options.on_message = [&](const std::string& note) { call_back(on_note, note); };
    std::vector<DataSet> own;
    own.reserve(nb::len(sets));
    for (const nb::handle set : sets) own.push_back(data_set_of(set));
    const std::string file = bytes_of(table);
    return result_of(without_gil([&] { return bindings::batch(request, std::move(own), file); }));
  });
}

nb::tuple simulate(nb::handle given, nb::handle simulation) {
  return translated([&] {
    const bindings::Request request = request_of(given);
    const Simulation how = simulation_of(simulation);
    const auto sets = nb::cast<double>(simulation["sets"]);
    return result_of(without_gil([&] { return bindings::simulate(request, how, sets); }));
  });
}

nb::tuple study(nb::handle given, nb::handle simulation, nb::handle table, nb::handle on_progress, nb::handle on_note) {
  return translated([&] {
    bindings::Request request = request_of(given);
    request.options.on_progress = seldom(on_progress);
    request.options.on_message = [&](const std::string& note) { call_back(on_note, note); };
    const Simulation how = simulation_of(simulation);
    const auto sets = nb::cast<double>(simulation["sets"]);
    const std::string file = bytes_of(table);
    const bindings::Studied result = without_gil([&] { return bindings::study(request, how, sets, file); });
    return nb::make_tuple(text_of(result.json), text_of(result.table), texts_of(result.warnings));
  });
}

nb::list check(nb::handle given) {
  return translated([&] {
    const bindings::Request request = request_of(given);
    return texts_of(without_gil([&] { return bindings::check(request); }));
  });
}

nb::object explain(nb::handle given, nb::handle what) {
  return translated([&] {
    const bindings::Request request = request_of(given);
    const std::string word = bytes_of(what);
    return text_of(without_gil([&] { return bindings::explain(request, word); }));
  });
}

nb::tuple compare_summaries(const nb::dict& summaries) {
  return translated([&] {
    std::vector<std::pair<std::string, std::string>> named;
    for (const auto& [name, json] : summaries) named.emplace_back(bytes_of(name), bytes_of(json));
    const Comparison comparison = compare_json(named);
    return nb::make_tuple(text_of(to_json(comparison)), text_of(to_table(comparison)));
  });
}

}  // namespace

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): the macro's
  module.attr("DEFAULT_ESS") = RunOptions().ess;
  module.def("fit", &fit);
  module.def("batch", &batch);
  module.def("simulate", &simulate);
  module.def("study", &study);
  module.def("check", &check);
  module.def("explain", &explain);
  module.def("compare", &compare_summaries);
}

}  // namespace manychain::python
