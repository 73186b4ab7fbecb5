#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace vkdrift {

// Plots as inline SVG, which needs no script. Texts are escaped here.

/// One of eight colours and one of six shapes; both wrap round.
struct Mark {
  std::size_t colour = 0;
  std::size_t shape = 0;
};

/// The mark alone, for a table or a legend.
std::string swatch(Mark mark);

using TickLabel = std::function<std::string(double)>;

struct Point {
  double x = 0;
  double y = 0;
  Mark mark;
  bool is_bad = false;
  std::string title;
};

/// Both axes are logarithmic, with places of their own for zero and infinity.
std::string scatter_plot(const std::vector<Point>& points, const TickLabel& x_format,
                         const TickLabel& y_format);

struct Series {
  std::string label;
  Mark mark;
  std::vector<std::optional<double>> values;  ///< one for each stop
};

std::string line_plot(const std::vector<std::string>& stops, const std::vector<Series>& series,
                      const TickLabel& format);

/// `kind` becomes its class.
std::string figure(std::string_view kind, std::string_view caption, const std::string& content);

/// A logarithmic axis over some values. Zero and infinity get places at its ends if they occur.
class LogAxis {
 public:
  explicit LogAxis(std::span<const double> values);

  /// From 0 to 1.
  [[nodiscard]] double place(double value) const;
  /// Round values, six at most beside zero and infinity.
  [[nodiscard]] std::vector<double> ticks() const;

 private:
  double low_ = 0;  ///< as decimal logarithms; above `high_` if there is no such value
  double high_ = 0;
  bool has_zero_ = false;
  bool has_infinity_ = false;
};

}  // namespace vkdrift
