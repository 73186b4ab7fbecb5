#include "cmd/report/numbers.hpp"
#include "cmd/report/phrases.hpp"
#include "cmd/report/terminal.hpp"

namespace vkdrift {
namespace {

std::string time_of(const Row* row) {
  return row != nullptr && row->time ? format_duration(row->time->median_ns) : "";
}

std::string ulp_of(const Row* row) {
  return row != nullptr && row->drift ? format_figure(row->drift->max_ulp) : "";
}

std::string change_from_last(const RowChange& change) {
  const Row* before = change.before;
  const Row& now = change.row();
  if (before == nullptr) return "new";
  std::string pace;
  if (before->time && now.time && before->time->median_ns > 0)
    pace = format_change(now.time->median_ns / before->time->median_ns);
  if (change.time) pace.append(" ").append(name_of(change.time->pace));
  return joined(
      {before->status != now.status ? "was " + std::string(name_of(before->status)) : "", pace,
       change.drift_growth.empty() ? "" : "drift grew", change.skips_drift ? "other inputs" : ""},
      ", ");
}

}  // namespace

std::string render_against_last_save(const Comparison& comparison, const Palette& palette) {
  using enum Align;
  const bool is_timed = std::ranges::any_of(
      comparison.rows, [](const RowChange& change) { return change.row().time.has_value(); });
  Table table({left, left, right, right, right, right, left});
  table.add_header({"", "status", is_timed ? "time" : "", is_timed ? "before" : "", "max ULP",
                    "before", "change"});
  for (const RowChange& change : comparison.rows) {
    const Row& row = change.row();
    table.add({{row.id},
               {std::string(name_of(row.status)), tone_of(row.status)},
               {time_of(&row)},
               {time_of(change.before), Tone::faint},
               {ulp_of(&row)},
               {ulp_of(change.before), Tone::faint},
               {change_from_last(change), tone_of(change)}});
  }
  return table.render(palette);
}

}  // namespace vkdrift
