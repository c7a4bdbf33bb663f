// Small SVG plots. The page's style sheet gives each class its colour.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace manychain::report {

/// Text that is safe in an element or a quoted attribute.
[[nodiscard]] std::string escaped(std::string_view text);

struct Span {
  double from = 0;
  double to = 1;

  /// From the least to the greatest of those that are finite, with a margin.
  [[nodiscard]] static Span around(std::span<const double> values);
};

struct Spot {
  double x = 0;
  double y = 0;
};

/// What lies outside its spans is drawn on their edge.
class Figure {
 public:
  Figure(int width, Span x, Span y, bool with_y_axis = true);

  /// A style with a fill makes it an area.
  void line(std::span<const Spot> spots, std::string_view style);
  /// Each pair of spots is joined. Two equal ones make a dot.
  void segments(std::span<const Spot> ends, std::string_view style);

  [[nodiscard]] std::string html(std::string_view caption) const;

 private:
  [[nodiscard]] double left() const;
  [[nodiscard]] Spot place(Spot spot) const;
  void path(std::span<const Spot> spots, std::size_t joined, std::string_view style);

  int width_;
  Span x_;
  Span y_;
  bool with_y_axis_;
  std::string body_;
};

}  // namespace manychain::report
