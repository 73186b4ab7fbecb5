#include "cmd/report/html/plot.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include "cmd/text/plain_text.hpp"
#include "kernels/lists.hpp"

namespace vkdrift {

namespace {

constexpr double left = 58;
constexpr double right = 404;
constexpr double top = 8;
constexpr double bottom = 196;
constexpr std::size_t colours = 8;
constexpr std::size_t most_in_legend = 12;

double x_at(double place) { return left + place * (right - left); }
double y_at(double place) { return bottom - place * (bottom - top); }

std::string marker(Mark mark, double x, double y, std::string_view title, bool is_bad = false) {
  // A circle, a square, a diamond, two triangles and a cross, each from its centre.
  constexpr std::array shapes{"m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
                              "m-4-4h8v8h-8z",
                              "m0-5.5 5.5 5.5-5.5 5.5-5.5-5.5z",
                              "m0-5 5 9h-10z",
                              "m0 5 5-9h-10z",
                              "m-2-5h4v3h3v4h-3v3h-4v-3h-3v-4h3z"};
  return fmt::format(R"(<path class="mark c{}{}" d="M{:.1f} {:.1f}{}">{}</path>)",
                     mark.colour % colours, is_bad ? " wrong" : "", x, y,
                     shapes[mark.shape % shapes.size()],
                     title.empty() ? "" : "<title>" + markup_text(title) + "</title>");
}

std::string x_tick(double x, std::string_view label) {
  return fmt::format(
      R"(<path class="grid" d="M{0:.0f} {1}V{2}"/><text x="{0:.0f}" y="{3}">{4}</text>)", x, top,
      bottom, bottom + 15, markup_text(label));
}

std::string y_ticks(const LogAxis& axis, const TickLabel& format) {
  std::string svg;
  for (const double tick : axis.ticks()) {
    svg += fmt::format(
        R"(<path class="grid" d="M{0} {1:.0f}H{2}"/><text class="y" x="{3}" y="{1:.0f}">{4}</text>)",
        left, y_at(axis.place(tick)), right, left - 6, format(tick));
  }
  return svg;
}

std::string framed(const std::string& svg) {
  return fmt::format(
      R"(<svg class="plot" viewBox="0 0 420 218" role="img"><path class="frame" d="M{} {}V{}H{}"/>{}</svg>)",
      left, top, bottom, right, svg);
}

std::string legend_of(const std::vector<Series>& series) {
  std::string html;
  for (std::size_t i = 0; i < std::min(series.size(), most_in_legend); ++i)
    html += fmt::format("<span>{}{}</span>", swatch(series[i].mark), markup_text(series[i].label));
  if (series.size() > most_in_legend)
    html += fmt::format("<span>and {} more</span>", series.size() - most_in_legend);
  return R"(<div class="legend">)" + html + "</div>";
}

}  // namespace

std::string swatch(Mark mark) {
  return R"(<svg class="swatch" viewBox="0 0 12 12">)" + marker(mark, 6, 6, "") + "</svg>";
}

std::string scatter_plot(const std::vector<Point>& points, const TickLabel& x_format,
                         const TickLabel& y_format) {
  const LogAxis x(transformed(points, &Point::x));
  const LogAxis y(transformed(points, &Point::y));
  std::string svg = y_ticks(y, y_format);
  for (const double tick : x.ticks()) svg += x_tick(x_at(x.place(tick)), x_format(tick));
  for (const Point& point : points)
    svg += marker(point.mark, x_at(x.place(point.x)), y_at(y.place(point.y)), point.title,
                  point.is_bad);
  return framed(svg);
}

std::string line_plot(const std::vector<std::string>& stops, const std::vector<Series>& series,
                      const TickLabel& format) {
  std::vector<double> all;
  for (const Series& line : series) {
    for (const std::optional<double>& value : line.values) {
      if (value) all.push_back(*value);
    }
  }
  const LogAxis y(all);
  const auto x_of = [&](std::size_t stop) {
    return x_at((static_cast<double>(stop) + 0.5) / static_cast<double>(stops.size()));
  };
  std::string svg = y_ticks(y, format);
  constexpr std::size_t letters_across = 52;
  constexpr std::size_t longest_label = 24;
  std::size_t longest = 1;
  for (const std::string& stop : stops)
    longest = std::max(longest, std::min(stop.size(), longest_label));
  for (std::size_t i = 0; i < stops.size();
       i += 1 + stops.size() * (longest + 1) / (letters_across + 1))
    svg += x_tick(x_of(i), stops[i].substr(0, longest_label));

  for (const Series& line : series) {
    std::string path;
    std::string marks;
    for (std::size_t i = 0; i < line.values.size(); ++i) {
      const std::optional<double>& value = line.values[i];
      if (!value) continue;
      path +=
          fmt::format("{}{:.1f} {:.1f}", path.empty() ? "M" : " ", x_of(i), y_at(y.place(*value)));
      marks += marker(line.mark, x_of(i), y_at(y.place(*value)),
                      fmt::format("{}, {}: {}", line.label, stops[i], format(*value)));
    }
    svg += fmt::format(R"(<path class="line c{}" d="{}"/>{})", line.mark.colour % colours, path,
                       marks);
  }
  return framed(svg) + legend_of(series);
}

std::string figure(std::string_view kind, std::string_view caption, const std::string& content) {
  return fmt::format(R"(<figure class="{}"><figcaption>{}</figcaption>{}</figure>)", kind,
                     markup_text(caption), content);
}

}  // namespace vkdrift
