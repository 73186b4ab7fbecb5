#include "cmd/report/terminal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include <set>
#include "cmd/report/numbers.hpp"
#include "cmd/report/table.hpp"

namespace vkdrift {
namespace {

Tone tone_of(Status status) {
  if (needs_attention(status)) return Tone::bad;
  return status == Status::pass ? Tone::good : Tone::warning;
}

std::string note_of(const Row& row) {
  std::vector<std::string> notes;
  if (row.status == Status::skipped) notes.push_back(row.reason);
  if (row.status == Status::known_failure && row.drift && row.drift->worst) {
    const WorstElement& worst = *row.drift->worst;
    notes.push_back(fmt::format("got {:g}, want {:g}: {}", worst.got, worst.want, row.reason));
  }
  if (row.time && row.time->pack_ns && row.time->unpack_ns) {
    notes.push_back(fmt::format("+ pack {}, unpack {}", format_duration(*row.time->pack_ns),
                                format_duration(*row.time->unpack_ns)));
  }
  if (row.repeats) {
    notes.push_back(fmt::format("{} runs: {} distinct, {} failing", row.repeats->runs,
                                row.repeats->distinct_outputs, row.repeats->failing_runs));
  }
  if (row.expected_used == false) notes.emplace_back("inputs changed, so `expected` is not used");
  if (row.drift && row.drift->flushed > 0) {
    notes.push_back(fmt::format("{} flushed", row.drift->flushed));
  }
  return fmt::format("{}", fmt::join(notes, "; "));
}

/// The rows that compete: those of one back end and precision.
using Group = std::vector<const Row*>;

std::vector<Group> groups_of(std::span<const Row> rows) {
  std::vector<Group> groups;
  for (const Row& row : rows) {
    const auto own = std::find_if(groups.begin(), groups.end(), [&](const Group& group) {
      return group[0]->backend == row.backend && group[0]->precision == row.precision;
    });
    (own == groups.end() ? groups.emplace_back() : *own).push_back(&row);
  }
  std::stable_partition(groups.begin(), groups.end(),
                        [&](const Group& group) { return group[0]->backend == rows[0].backend; });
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
  if (!row.time) return std::vector<Cell>(4);
  const Timing& time = *row.time;
  const double spread =
      std::max(time.median_ns - time.ci95_ns[0], time.ci95_ns[1] - time.median_ns);
  const bool has_ratio = std::isfinite(fastest) && fastest > 0;
  return {{format_duration(time.median_ns)},
          {format_share(spread > 0 ? spread / time.median_ns : 0), Tone::faint},
          {format_figure(time.gb_per_s)},
          {has_ratio ? format_figure(time.median_ns / fastest) + "x" : "",
           time.median_ns == fastest ? Tone::strong : Tone::plain}};
}

std::vector<Cell> cells_of(const Row& row, const Group& group) {
  const bool leads = &row == group[0];
  std::vector<Cell> cells{{leads ? row.backend + " " + row.precision : ""},
                          {variant_label(row)},
                          {std::string(name_of(row.status)), tone_of(row.status)},
                          {row.drift ? format_figure(row.drift->max_ulp) : ""},
                          {row.drift ? format_share(row.drift->bound_used) : ""}};
  for (Cell& cell : time_cells(row, fastest_passing(group))) cells.push_back(std::move(cell));
  cells.push_back({note_of(row), Tone::faint});
  return cells;
}

std::string render_failure(const Row& row, const RerunCommand& rerun, const Palette& palette) {
  std::string text = fmt::format("{} {}\n  {}\n", palette.paint(name_of(row.status), Tone::bad),
                                 row.id, row.reason);
  if (row.status == Status::fail && row.drift && row.drift->mismatches > 0 && row.drift->worst) {
    const WorstElement& worst = *row.drift->worst;
    text += fmt::format("  worst at {}: got {:.10g}, want {:.10g}, allowed error {:.3g}\n",
                        format_shape(worst.index), worst.got, worst.want, worst.bound);
  }
  return text + fmt::format("  rerun: {}\n\n", rerun(row));
}

}  // namespace

std::string render_devices(const std::vector<DeviceRecord>& devices, const Palette& palette) {
  std::string text;
  for (const DeviceRecord& device : devices) {
    text += fmt::format("{} {}; {}", palette.paint(device.backend + ":", Tone::strong), device.name,
                        device.driver);
    if (device.copy_gb_per_s) text += "; copies " + format_figure(*device.copy_gb_per_s) + " GB/s";
    text += '\n';
  }
  return text + '\n';
}

std::string variant_label(const Row& row) {
  return row.params.empty() ? row.variant : row.variant + " " + format_params(row.params, " ");
}

std::string render_case_title(const Row& row, const Palette& palette) {
  std::vector<std::string> inputs;
  inputs.reserve(row.inputs.size());
  for (const auto& input : row.inputs) inputs.push_back(format_type(input.second));
  const std::string point = row.sweep.empty() ? "" : " " + format_params(row.sweep, " ");
  return fmt::format("{}  {}({})\n",
                     palette.paint(row.suite + "/" + row.case_name + point, Tone::strong), row.op,
                     fmt::join(inputs, ", "));
}

std::string render_warnings(std::span<const Row> rows, const Palette& palette) {
  std::set<std::string> warnings;
  for (const Row& row : rows) warnings.insert(row.warnings.begin(), row.warnings.end());
  std::string text;
  for (const std::string& warning : warnings)
    text += fmt::format("  {} {}\n", palette.paint("warning:", Tone::warning), warning);
  return text;
}

std::string render_case(std::span<const Row> rows, const Palette& palette) {
  using enum Align;
  Table table({left, left, left, right, right, right, right, right, right, left});
  std::vector<Cell> header{{""}, {"variant"}, {"status"}, {"max ULP"}, {"of bound"}};
  if (std::any_of(rows.begin(), rows.end(), [](const Row& row) { return row.time.has_value(); })) {
    header.insert(header.end(), {{"time"}, {"+/-"}, {"GB/s"}, {"ratio"}});
  }
  for (Cell& cell : header) cell.tone = Tone::faint;
  table.add(std::move(header));
  for (const Group& group : groups_of(rows)) {
    for (const Row* row : group) table.add(cells_of(*row, group));
  }
  return render_case_title(rows[0], palette) + table.render(palette) +
         render_warnings(rows, palette) + '\n';
}

std::string render_ending(const std::vector<Row>& rows, const RerunCommand& rerun,
                          const Palette& palette) {
  std::string text;
  std::array<std::size_t, status_names.size()> counts{};
  for (const Row& row : rows) {
    ++counts[static_cast<std::size_t>(row.status)];
    if (needs_attention(row.status)) text += render_failure(row, rerun, palette);
  }
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) continue;
    parts.push_back(palette.paint(fmt::format("{} {}", counts[i], status_names[i]),
                                  tone_of(static_cast<Status>(i))));
  }
  return text + fmt::format("{} row{}{}{}\n", rows.size(), rows.size() == 1 ? "" : "s",
                            rows.empty() ? "" : ": ", fmt::join(parts, ", "));
}

}  // namespace vkdrift
