#include "cmd/report/terminal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cmd/measure/rounds.hpp"
#include "cmd/report/numbers.hpp"
#include "cmd/report/phrases.hpp"
#include "cmd/report/table.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {
namespace {

/// The rows that compete: those of one device and precision.
using Group = std::vector<const Row*>;

std::vector<Group> groups_of(std::span<const Row> rows) {
  std::vector<Group> groups;
  for (const Row& row : rows) {
    const auto own = std::ranges::find_if(groups, [&](const Group& group) {
      return group[0]->device == row.device && group[0]->backend == row.backend &&
             group[0]->precision == row.precision;
    });
    (own == groups.end() ? groups.emplace_back() : *own).push_back(&row);
  }
  std::ranges::stable_partition(
      groups, [&](const Group& group) { return group[0]->backend == rows[0].backend; });
  return groups;
}

double fastest_passing(const Group& group) {
  double fastest = HUGE_VAL;
  for (const Row* row : group) {
    const bool passes = row->status == Status::pass || row->status == Status::unexpected_pass;
    if (passes && row->time) fastest = std::min(fastest, row->time->median_ns);
  }
  return fastest;
}

std::vector<Cell> time_cells(const Row& row, double fastest) {
  if (!row.time) return std::vector<Cell>(5);
  const Timing& time = *row.time;
  const bool has_ratio = std::isfinite(fastest) && fastest > 0;
  return {{format_duration(time.median_ns)},
          {format_share(relative_spread(time)), Tone::faint},
          {format_figure(time.gb_per_s)},
          {time.bandwidth_share ? format_share(*time.bandwidth_share) : ""},
          {has_ratio ? format_figure(time.median_ns / fastest) + "x" : "",
           time.median_ns == fastest ? Tone::strong : Tone::plain}};
}

std::vector<Cell> cells_of(const Row& row, const Group& group, bool names_device) {
  const bool leads = &row == group[0];
  std::vector<Cell> cells{
      {leads ? (names_device ? row.device : row.backend) + " " + row.precision : ""},
      {variant_label(row)},
      {std::string(name_of(row.status)), tone_of(row.status)},
      {row.drift ? format_figure(row.drift->max_ulp) : ""},
      {row.drift ? format_share(row.drift->bound_used) : ""}};
  for (Cell& cell : time_cells(row, fastest_passing(group))) cells.push_back(std::move(cell));
  cells.push_back({note_of(row), Tone::faint});
  return cells;
}

}  // namespace

std::string render_devices(const std::vector<DeviceRecord>& devices, const Palette& palette) {
  std::string text;
  for (const DeviceRecord& device : devices) {
    text += fmt::format("{} {}\n", palette.paint(plain_text(device.backend) + ":", Tone::strong),
                        plain_text(device_words(device)));
  }
  return text + '\n';
}

std::string render_case_title(const Row& row, const Palette& palette) {
  return fmt::format("{}  {}\n", palette.paint(plain_text(case_label(row)), Tone::strong),
                     plain_text(call_label(row)));
}

std::string render_warnings(std::span<const Row> rows, const Palette& palette) {
  std::string text;
  for (const std::string& warning : warnings_of(rows))
    text += fmt::format("  {} {}\n", palette.paint("warning:", Tone::warning), plain_text(warning));
  std::set<std::string> places;
  for (const Row& row : rows) {
    for (const LineFinding& finding : row.line_findings) {
      if (finding.severity == Severity::note &&
          places.insert(finding.kind + finding.place.label()).second)
        text += "  " + palette.paint(plain_text(finding_words(finding)), Tone::faint) + '\n';
    }
  }
  return text;
}

std::string render_case(std::span<const Row> rows, const Palette& palette) {
  using enum Align;
  Table table({left, left, left, right, right, right, right, right, right, right, left});
  std::vector<std::string> header{"", "variant", "status", "max ULP", "of bound"};
  if (std::ranges::any_of(rows, [](const Row& row) { return row.time.has_value(); }))
    header.insert(header.end(), {"time", "+/-", "GB/s", "of copy", "ratio"});
  table.add_header(header);
  for (const Group& group : groups_of(rows)) {
    const bool has_rival_device = std::ranges::any_of(rows, [&](const Row& row) {
      return row.backend == group[0]->backend && row.device != group[0]->device;
    });
    for (const Row* row : group) table.add(cells_of(*row, group, has_rival_device));
  }
  return render_case_title(rows[0], palette) + table.render(palette) +
         render_warnings(rows, palette) + '\n';
}

std::string render_matrix(const Results& results, const Palette& palette) {
  std::vector<std::vector<Cell>> lines = device_matrix(results);
  if (lines.empty()) return "";
  Table table(std::vector(lines[0].size(), Align::left));
  for (std::vector<Cell>& line : lines) table.add(std::move(line));
  return table.render(palette) + '\n';
}

std::string render_stored(const Report& report, const Palette& palette) {
  std::string text = render_devices(report.results.devices(), palette);
  for (const auto sweep : cases_of(report.results.rows, Grain::whole_sweep)) {
    for (const auto point : cases_of(sweep, Grain::point)) text += render_case(point, palette);
    if (!report.is_matrix) text += render_sweep(sweep, palette);
  }
  text += render_matrix(report.results, palette) + render_ending(report, palette);
  if (const std::string gaps = gap_words(report.results); !gaps.empty()) text += gaps + '\n';
  if (report.comparison != nullptr) text += render_changes(report, *report.comparison, palette);
  return text;
}

}  // namespace vkdrift
