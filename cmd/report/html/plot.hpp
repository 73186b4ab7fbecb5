#pragma once

#include <cstddef>
#include <functional>
#include <optional>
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

}  // namespace vkdrift
