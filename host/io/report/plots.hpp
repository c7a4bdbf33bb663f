// The figures of a report, as HTML. Each kind is limited in number, so a page stays small.
#pragma once

#include "host/io/report/page.hpp"

namespace manychain::report {

[[nodiscard]] std::string density_plots(const Summary& summary, const Material& material);
[[nodiscard]] std::string trace_plots(const Summary& summary, const run::Traces& traces);
[[nodiscard]] std::string interval_plots(const Summary& summary);
[[nodiscard]] std::string pair_plots(const Summary& summary, const Material& material);
[[nodiscard]] std::string prediction_plots(const Summary& summary);

}  // namespace manychain::report
