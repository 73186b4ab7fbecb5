#include <fmt/core.h>
#include <algorithm>
#include "cmd/report/phrases.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

namespace {

/// The fastest row at each point, for one back end and precision.
struct Leaders {
  std::string group;
  std::vector<const Row*> rows;
};

std::vector<Leaders> leaders_of(std::span<const Row> rows) {
  std::vector<Leaders> groups;
  for (const Row& row : rows) {
    if (row.status != Status::pass || !row.time) continue;
    const std::string name = row.backend + " " + row.precision;
    const auto found =
        std::ranges::find_if(groups, [&](const Leaders& one) { return one.group == name; });
    std::vector<const Row*>& leaders =
        (found == groups.end() ? groups.emplace_back(Leaders{name}) : *found).rows;
    if (leaders.empty() || leaders.back()->sweep != row.sweep) leaders.push_back(&row);
    const std::optional<Timing>& best = leaders.back()->time;
    if (best && row.time->median_ns < best->median_ns) leaders.back() = &row;
  }
  return groups;
}

}  // namespace

std::string render_sweep(std::span<const Row> rows, const Palette& palette) {
  const std::vector<Leaders> groups = leaders_of(rows);
  if (groups.empty() || rows.front().sweep == rows.back().sweep) return "";
  Table table({Align::left, Align::left, Align::left});
  for (const auto& [group, leaders] : groups) {
    for (auto first = leaders.begin(); first != leaders.end();) {
      const std::string label = variant_label(**first);
      const auto end = std::find_if(first, leaders.end(),
                                    [&](const Row* row) { return variant_label(*row) != label; });
      std::string points = format_params((*first)->sweep, ",");
      if (end - first > 1) points += " to " + format_params((*(end - 1))->sweep, ",");
      table.add({{first == leaders.begin() ? group : ""}, {label}, {points}});
      first = end;
    }
  }
  return fmt::format(
      "{}  the fastest along the sweep\n{}\n",
      palette.paint(plain_text(rows[0].suite + "/" + rows[0].case_name), Tone::strong),
      table.render(palette));
}

}  // namespace vkdrift
