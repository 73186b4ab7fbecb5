#include "cmd/report/html/case_plots.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <filesystem>
#include "cmd/report/numbers.hpp"
#include "cmd/report/phrases.hpp"

namespace vkdrift {

namespace {

constexpr std::size_t most_maps = 4;

using Words = std::function<std::string(const Row&)>;

/// Time as a line for each `series`, over each `stop` in the order of appearance.
std::string sweep_plot(std::span<const Row> rows, const Marks& marks, const std::string& caption,
                       const Words& stop, const Words& series) {
  std::vector<std::string> stops;
  std::vector<Series> lines;
  std::map<std::string, std::size_t> stop_places;
  std::map<std::string, std::size_t> line_places;
  for (const Row& row : rows) {
    if (!row.time || stop(row).empty()) continue;
    const auto [x, is_new_stop] = stop_places.try_emplace(stop(row), stops.size());
    if (is_new_stop) stops.push_back(x->first);
    const auto [line, is_new_line] = line_places.try_emplace(series(row), lines.size());
    if (is_new_line) lines.push_back({line->first, marks.of(row)});
    lines[line->second].values.resize(stops.size());
    lines[line->second].values[x->second] = row.time->median_ns;
  }
  return stops.size() < 2 ? ""
                          : figure("sweep", caption, line_plot(stops, lines, format_tick_duration));
}

std::string values_of(const Params& params) {
  return joined(transformed(params, [](const auto& entry) { return format_param(entry.second); }),
                ",");
}

std::string names_of(const Params& params) {
  return joined(transformed(params, &Params::value_type::first), ", ");
}

std::string parameter_plots(std::span<const Row> rows, const Marks& marks) {
  std::set<std::string> swept;
  for (const Row& row : rows) swept.insert(names_of(row.params));
  std::string html;
  for (const std::string& names : swept) {
    html += sweep_plot(
        rows, marks, "Time by " + names,
        [&](const Row& row) { return names_of(row.params) == names ? values_of(row.params) : ""; },
        [&](const Row& row) { return marks.group_of(row) + " " + row.variant; });
  }
  return html;
}

}  // namespace

Marks::Marks(std::span<const Row> rows, bool is_matrix) : is_matrix_(is_matrix) {
  for (const Row& row : rows) {
    colours_.try_emplace(row.variant, colours_.size());
    shapes_.try_emplace(group_of(row), shapes_.size());
  }
}

Mark Marks::of(const Row& row) const {
  return {colours_.at(row.variant), shapes_.at(group_of(row))};
}

std::string Marks::group_of(const Row& row) const {
  return (is_matrix_ ? row.device : row.backend) + " " + row.precision;
}

std::string Marks::label_of(const Row& row) const {
  return group_of(row) + " " + variant_label(row);
}

History::History(std::span<const ResultsFile> runs) {
  for (const ResultsFile& run : runs) {
    for (const Row& row : run.results.rows) {
      std::vector<const Row*>& past = rows_[{row.id, row.device}];
      past.resize(runs.size());
      past[names_.size()] = &row;
    }
    names_.push_back(std::filesystem::path(run.name).stem().string());
  }
}

std::string History::plots(std::span<const Row> rows, const Marks& marks) const {
  using Value = std::optional<double>;
  const auto plot = [&](const char* caption, const auto& format, const auto& value_of) {
    std::vector<Series> lines;
    for (const Row& row : rows) {
      const auto past = rows_.find({row.id, row.device});
      if (past == rows_.end()) continue;
      Series line{marks.label_of(row), marks.of(row)};
      for (const Row* then : past->second)
        line.values.push_back(then != nullptr ? value_of(*then) : Value());
      if (std::ranges::count_if(line.values, [](const Value& one) { return one.has_value(); }) > 1)
        lines.push_back(line);
    }
    return lines.empty() ? "" : figure("history", caption, line_plot(names_, lines, format));
  };
  return plot("Time, run by run", format_tick_duration,
              [](const Row& row) { return row.time ? row.time->median_ns : Value(); }) +
         plot("Max ULP, run by run", format_tick,
              [](const Row& row) { return row.drift ? row.drift->max_ulp : Value(); });
}

std::string point_plots(std::span<const Row> rows, const Marks& marks) {
  std::vector<Point> points;
  std::string histogram;
  double worst = -1;
  std::string maps;
  std::size_t map_count = 0;
  for (const Row& row : rows) {
    if (!row.drift) continue;
    const Drift& drift = *row.drift;
    if (row.time) {
      points.push_back(
          {row.time->median_ns, drift.max_ulp, marks.of(row), drift.is_wrong(),
           fmt::format("{}: {}, {} ULP", marks.label_of(row), format_duration(row.time->median_ns),
                       format_figure(drift.max_ulp))});
    }
    if (drift.max_ulp > worst && !drift.ulp_histogram.empty()) {
      worst = drift.max_ulp;
      histogram =
          figure("histogram", "Elements by error in ULP, in the worst row: " + marks.label_of(row),
                 histogram_plot(drift));
    }
    if (drift.wrong_map && drift.elements > 1 && map_count++ < most_maps)
      maps += figure("wrong-map", "Wrong elements: " + marks.label_of(row),
                     wrong_map_plot(*drift.wrong_map));
  }
  const std::string scatter =
      points.empty()
          ? ""
          : figure("trade-off", "Max ULP against time; lower left is best, hollow is wrong",
                   scatter_plot(points, format_tick_duration, format_tick));
  return scatter + histogram + maps + parameter_plots(rows, marks);
}

std::string shape_sweep_plot(std::span<const Row> rows, const Marks& marks) {
  return sweep_plot(
      rows, marks, "Time by " + names_of(rows[0].sweep),
      [](const Row& row) { return values_of(row.sweep); },
      [&](const Row& row) { return marks.label_of(row); });
}

}  // namespace vkdrift
