#include "cmd/report/html/case_plots.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include "cmd/report/numbers.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

namespace {

constexpr std::array<std::string_view, ulp_bins> bin_names{
    "0", "½", "1", "2", "4", "8", "16", "32", "64", "128", "256", "512", "1k", "more"};

double total_of(const Drift& drift) {
  return std::accumulate(drift.ulp_histogram.begin(), drift.ulp_histogram.end(), 0.0);
}

/// Logarithmic, so that one element in a million still shows.
double height_of(std::size_t count, double total) {
  return std::log1p(static_cast<double>(count)) / std::log1p(total);
}

}  // namespace

std::string small_histogram(const Drift& drift) {
  if (drift.ulp_histogram.empty()) return "";
  const double total = total_of(drift);
  std::string bars;
  std::string title;
  for (std::size_t bin = 0; bin < drift.ulp_histogram.size(); ++bin) {
    const std::size_t count = drift.ulp_histogram[bin];
    if (count == 0) continue;
    bars += fmt::format("M{} 16v-{:.0f}", 3 + 6 * bin, 1 + 15 * height_of(count, total));
    title += fmt::format("{}{}: {}\n", bin == 0 || bin + 1 == ulp_bins ? "" : "up to ",
                         bin_names[bin], count);
  }
  return fmt::format(
      R"(<svg class="bins" viewBox="0 0 84 16"><title>{}</title><path d="{}"/></svg>)", title,
      bars);
}

std::string histogram_plot(const Drift& drift) {
  const double total = total_of(drift);
  std::string svg =
      R"(<svg class="plot" viewBox="0 0 420 218" role="img"><path class="frame" d="M7 196H413"/>)";
  for (std::size_t bin = 0; bin < ulp_bins; ++bin) {
    const std::size_t x = 21 + 29 * bin;
    svg += fmt::format(R"(<text x="{}" y="211">{}</text>)", x, bin_names[bin]);
    const std::size_t count = bin < drift.ulp_histogram.size() ? drift.ulp_histogram[bin] : 0;
    if (count == 0) continue;
    const double height = 2 + 172 * height_of(count, total);
    svg += fmt::format(
        R"(<rect class="bar" x="{}" y="{:.0f}" width="24" height="{:.0f}"><title>{} elements</title></rect><text x="{}" y="{:.0f}">{}</text>)",
        x - 12, 196 - height, height, count, x, 192 - height,
        count < 1000 ? std::to_string(count)
                     : markup_text(format_share(static_cast<double>(count) / total)));
  }
  return svg + "</svg>";
}

std::string wrong_map_plot(const WrongMap& map) {
  std::array<std::string, 10> paths;
  std::size_t columns = 1;
  for (std::size_t y = 0; y < map.lines.size(); ++y) {
    const std::string& line = map.lines[y];
    columns = std::max(columns, line.size());
    for (std::size_t x = 0; x < line.size();) {
      const std::size_t end = std::min(line.find_first_not_of(line[x], x), line.size());
      if (line[x] >= '1' && line[x] <= '9')
        paths[line[x] - '0'] += fmt::format("M{} {}h{}v1H{}z", x, y, end - x, x);
      x = end;
    }
  }
  const std::size_t lines = std::max<std::size_t>(map.lines.size(), 1);
  std::string svg = fmt::format(
      R"(<svg class="map" viewBox="0 0 {} {}" height="{}" preserveAspectRatio="none" role="img">)",
      columns, lines, std::min<std::size_t>(lines * 24, 190));
  for (std::size_t ninths = 1; ninths < paths.size(); ++ninths) {
    if (!paths[ninths].empty())
      svg += fmt::format(R"(<path opacity="{:.2f}" d="{}"/>)",
                         0.37 + 0.07 * static_cast<double>(ninths), paths[ninths]);
  }
  return svg +
         fmt::format(
             R"(</svg><div class="legend">{} down × {} across, in cells of {} × {}. Darker is more wrong.</div>)",
             map.size[0], map.size[1], map.cell[0], map.cell[1]);
}

}  // namespace vkdrift
