#include <algorithm>
#include <map>
#include <set>
#include "cmd/report/numbers.hpp"
#include "cmd/report/phrases.hpp"

namespace vkdrift {

namespace {

Cell cell_of(const Row& row) {
  std::string text(name_of(row.status));
  if (row.drift) text += ", " + format_figure(row.drift->max_ulp) + " ULP";
  if (row.time) text += ", " + format_duration(row.time->median_ns);
  return {text, row.status == Status::pass ? Tone::plain : tone_of(row.status)};
}

}  // namespace

std::vector<std::vector<Cell>> device_matrix(const Results& results) {
  if (!results.is_matrix()) return {};
  std::map<std::string, std::set<std::string>> devices_by_backend;
  for (const Row& row : results.rows) devices_by_backend[row.backend].insert(row.device);

  std::vector<std::vector<Cell>> lines{{{"row"}}};
  std::map<std::string, std::size_t> columns;
  std::map<std::string, std::size_t> line_of_id;
  for (const Row& row : results.rows) {
    if (devices_by_backend[row.backend].size() < 2) continue;
    const auto [column, is_new_device] = columns.try_emplace(row.device, lines[0].size());
    if (is_new_device) lines[0].push_back({row.device});
    const auto [line, is_new_id] = line_of_id.try_emplace(row.id, lines.size());
    if (is_new_id) lines.push_back({{row.id}});
    lines[line->second].resize(lines[0].size());
    lines[line->second][column->second] = cell_of(row);
  }
  for (std::vector<Cell>& line : lines) line.resize(lines[0].size());
  return lines;
}

}  // namespace vkdrift
