#include "host/io/report/figure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace manychain::report {
namespace {

constexpr int kHeight = 150;
constexpr double kTop = 6;
constexpr double kBottom = kHeight - 20;

/// Two to five round numbers with their labels.
std::vector<std::pair<double, std::string>> ticks(Span span) {
  const double power = std::floor(std::log10((span.to - span.from) / 2.2));
  const double unit = std::pow(10, power);
  const double fits = (span.to - span.from) / 2.2 / unit;
  const double step = unit * (fits >= 5 ? 5 : fits >= 2 ? 2 : 1);
  const double digits = std::floor(std::log10(std::max(-span.from, span.to))) - power + 1;
  std::vector<std::pair<double, std::string>> result;
  for (int i = 0; i < 6 && std::isfinite(digits); ++i) {
    const double at = (std::ceil(span.from / step) + i) * step + 0.0;
    if (at <= span.to)
      result.emplace_back(at, fmt::format("{:.{}g}", at, static_cast<int>(std::clamp(digits, 5.0, 15.0))));
  }
  return result;
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const bool is_markup = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    result += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return result;
}

Span Span::around(std::span<const double> values) {
  Span span{NAN, NAN};
  for (const double x : values) {
    if (std::abs(x) < 1e300) span = {std::fmin(span.from, x), std::fmax(span.to, x)};
  }
  if (std::isnan(span.from)) return {};
  const double margin = span.to > span.from ? 0.06 * (span.to - span.from) : 0.5 + 0.01 * std::abs(span.to);
  return {span.from - margin, span.to + margin};
}

Figure::Figure(int width, Span x, Span y, bool with_y_axis) : width_(width), x_(x), y_(y), with_y_axis_(with_y_axis) {}

double Figure::left() const { return with_y_axis_ ? 50 : 14; }

Spot Figure::place(Spot spot) const {
  const auto share = [](double x, Span span) {
    return std::fmin(std::fmax((x - span.from) / (span.to - span.from), 0), 1);
  };
  return {std::lerp(left(), width_ - 14.0, share(spot.x, x_)), std::lerp(kBottom, kTop, share(spot.y, y_))};
}

void Figure::path(std::span<const Spot> spots, std::size_t joined, std::string_view style) {
  body_ += fmt::format(R"(<path class="{}" d=")", style);
  for (std::size_t i = 0; i < spots.size(); ++i)
    body_ += fmt::format("{}{:.1f} {:.1f}", i % joined == 0 ? 'M' : 'L', place(spots[i]).x, place(spots[i]).y);
  body_ += "\"/>";
}

void Figure::line(std::span<const Spot> spots, std::string_view style) { path(spots, spots.size(), style); }
void Figure::segments(std::span<const Spot> ends, std::string_view style) { path(ends, 2, style); }

std::string Figure::html(std::string_view caption) const {
  std::string axes = fmt::format(R"(<path class="axis" d="M{} {}H{}"/>)", left(), kBottom, width_ - 14);
  for (const auto& [x, label] : ticks(x_))
    axes +=
        fmt::format(R"(<text x="{:.0f}" y="{}" text-anchor="middle">{}</text>)", place({x, 0}).x, kHeight - 5, label);
  for (const auto& [y, label] : with_y_axis_ ? ticks(y_) : decltype(ticks(y_))())
    axes +=
        fmt::format(R"(<text x="{}" y="{:.0f}" text-anchor="end">{}</text>)", left() - 4, place({0, y}).y + 4, label);
  return fmt::format(
             R"(<figure><figcaption>{0}</figcaption><svg role="img" aria-label="{0}" width="{1}" viewBox="0 0 {1} {2}">{3}{4}</svg></figure>)",
             escaped(caption), width_, kHeight, axes, body_) +
         '\n';
}

}  // namespace manychain::report
