#include "host/io/report/plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "host/engine/diagnostics/statistics.hpp"
#include "host/io/output/names.hpp"
#include "host/io/report/figure.hpp"
#include "host/io/report/parameters.hpp"

namespace manychain::report {
namespace {

using checks::Numbers;

constexpr int kNarrow = 232;
constexpr int kWide = 484;
constexpr std::size_t kMostDensities = 24;

Numbers sorted_finite(Numbers values) {
  std::erase_if(values, [](double x) { return !std::isfinite(x); });
  std::ranges::sort(values);
  return values.empty() ? Numbers{0} : values;
}

Span bulk_of(const Numbers& sorted) {
  return Span::around(std::array{checks::quantile(sorted, 0.004), checks::quantile(sorted, 0.996)});
}

/// A histogram, since smoothing would hide a bound. Whole numbers get whole bins.
std::string density_plot(const std::string& name, const Numbers& sample) {
  constexpr double kBins = 32;
  const Numbers sorted = sorted_finite(sample);
  Span span = bulk_of(sorted);
  span.from = std::max(span.from, sorted.front());
  double width = (span.to - span.from) / kBins;
  if (std::ranges::all_of(sorted, [](double x) { return x == std::floor(x); })) {
    span.from = std::ceil(span.from) - 0.5;
    width = std::ceil(width);
  }
  std::vector<Spot> outline{{span.from, 0}};
  for (int bin = 0; bin <= kBins && outline.back().x < span.to; ++bin) {
    const double from = outline.back().x;
    const auto count =
        static_cast<double>(std::ranges::lower_bound(sorted, from + width) - std::ranges::lower_bound(sorted, from));
    outline.insert(outline.end(), {{from, count}, {from + width, count}});
  }
  outline.push_back({outline.back().x, 0});
  Figure figure(kNarrow, {span.from, outline.back().x}, {0, std::ranges::max(outline, {}, &Spot::y).y}, false);
  figure.line(outline, "mass");
  return figure.html(name);
}

/// The 95% and 50% intervals and the median of up to 100 elements of each array, and any observed values.
template <class Row>
std::string intervals(const std::vector<Row>& rows, std::size_t fewest) {
  constexpr std::size_t kMostArrays = 12;
  std::vector<std::string> names(rows.size());
  std::ranges::transform(rows, names.begin(), &Row::name);
  std::string html;
  std::size_t shown = 0;
  for (const output::Family& family : output::families_of(names)) {
    if (family.values.size() < fewest || ++shown > kMostArrays) continue;
    const std::size_t stride = (family.values.size() - 1) / 100 + 1;
    const bool is_vector = family.indices[0].size() == 1;
    std::array<std::vector<Spot>, 4> marks;
    Numbers xs;
    Numbers ys;
    for (std::size_t i = 0; i < family.values.size(); i += stride) {
      const Row& row = rows[family.values[i]];
      const double x = xs.emplace_back(is_vector ? family.indices[i][0] : i + 1);
      for (std::size_t k = 0; k < 3; ++k)
        marks.at(k).insert(marks.at(k).end(), {{x, row.quantiles.at(k)}, {x, row.quantiles.at(4 - k)}});
      if constexpr (requires { row.observed; }) marks[3].insert(marks[3].end(), 2, {x, ys.emplace_back(row.observed)});
      ys.insert(ys.end(), {row.quantiles[0], row.quantiles[4]});
    }
    Figure figure(kWide, Span::around(xs), Span::around(ys));
    for (std::size_t k = 0; k < marks.size(); ++k)
      figure.segments(marks.at(k), std::array{"outer", "inner", "median", "datum"}.at(k));
    html += figure.html(fmt::format("{}, by {}{}", family.name, is_vector ? "index" : "position in the table",
                                    stride > 1 ? fmt::format(" (one in {})", stride) : ""));
  }
  return html;
}

Numbers standardised(const Numbers& sample) {
  Numbers scores(sample.size());
  std::ranges::transform(
      sample, scores.begin(),
      [mean = checks::mean(sample), norm = checks::standard_error(sample)](double x) { return (x - mean) / norm; });
  return scores;
}

}  // namespace

std::string density_plots(const Summary& summary, const Material& material) {
  std::string html;
  for (std::size_t i = 0; i < std::min(kMostDensities, material.samples.size()); ++i) {
    if (summary.parameters[i].sd != 0) html += density_plot(shown_name(summary.parameters[i]), material.samples[i]);
  }
  return html;
}

std::string trace_plots(const Summary& summary, const run::Traces& traces) {
  constexpr int kLines = 3;
  std::string html;
  for (int value = 0; value < traces.values; ++value) {
    if (summary.parameters[value].sd == 0) continue;
    std::vector<Spot> band(2 * traces.frames.size());
    std::array<std::vector<Spot>, kLines> lines;
    Numbers extent;  // the first sweeps may lie far out, and would flatten the rest
    for (std::size_t i = 0; i < traces.frames.size(); ++i) {
      const auto x = static_cast<double>(traces.sweeps[i]);
      Numbers across(traces.chains);
      for (int chain = 0; chain < traces.chains; ++chain)
        across[chain] = traces.frames[i][chain * traces.values + value];
      for (int line = 0; line < kLines; ++line) lines.at(line).push_back({x, across[line * traces.chains / kLines]});
      across = sorted_finite(across);
      band[i] = {x, checks::quantile(across, 0.025)};
      band[band.size() - 1 - i] = {x, checks::quantile(across, 0.975)};
      if (i >= traces.frames.size() / 10) extent.insert(extent.end(), {across.front(), across.back()});
    }
    extent = sorted_finite(extent);
    const Span y = Span::around(std::array{checks::quantile(extent, 0.1), checks::quantile(extent, 0.9)});
    const auto warmup = static_cast<double>(summary.warmup);
    Figure figure(kWide, {0, static_cast<double>(summary.warmup + summary.draws)}, y);
    figure.line(std::array<Spot, 4>{{{0, y.from}, {0, y.to}, {warmup, y.to}, {warmup, y.from}}}, "warmup");
    figure.line(band, "band");
    for (int line = 0; line < kLines; ++line) figure.line(lines.at(line), fmt::format("chain{}", line));
    html += figure.html(shown_name(summary.parameters[value]));
  }
  return html;
}

std::string interval_plots(const Summary& summary) { return intervals(summary.parameters, 3); }
std::string prediction_plots(const Summary& summary) { return intervals(summary.predictions, 1); }

std::string pair_plots(const Summary& summary, const Material& material) {
  constexpr std::size_t kPairs = 4;
  constexpr std::size_t kDots = 700;
  struct Pair {
    double correlation;
    std::size_t x;
    std::size_t y;
  };
  std::vector<Numbers> scores(material.samples.size());
  std::ranges::transform(material.samples, scores.begin(), standardised);
  std::vector<Pair> pairs;
  for (std::size_t y = 0; y < scores.size(); ++y) {
    for (std::size_t x = 0; x < y; ++x) {
      const double correlation = std::inner_product(scores[x].begin(), scores[x].end(), scores[y].begin(), 0.0);
      // One that is only a multiple of another shows nothing.
      if (std::abs(correlation) < 0.9995 && summary.parameters[x].sd > 0 && summary.parameters[y].sd > 0)
        pairs.push_back({correlation, x, y});
    }
  }
  std::ranges::stable_sort(pairs, std::greater{}, [](const Pair& pair) { return std::abs(pair.correlation); });
  std::string html;
  for (const auto& [correlation, x, y] : std::span(pairs).first(std::min(kPairs, pairs.size()))) {
    const Numbers& xs = material.samples[x];
    const Numbers& ys = material.samples[y];
    std::vector<Spot> dots;
    for (std::size_t i = 0; i < xs.size(); i += xs.size() / kDots + 1) dots.insert(dots.end(), 2, {xs[i], ys[i]});
    Figure figure(kNarrow, Span::around(xs), Span::around(ys));
    figure.segments(dots, "dots");
    html += figure.html(fmt::format("{} against {} (r = {:.2f})", shown_name(summary.parameters[y]),
                                    shown_name(summary.parameters[x]), correlation));
  }
  return html;
}

}  // namespace manychain::report
