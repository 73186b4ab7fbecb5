#include "cmd/config/parse_sweep.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cctype>

namespace vkdrift {

std::vector<Params> parse_sweep(const Node& node, const ValueParser& parse_value) {
  constexpr std::size_t max_sweep = 100000;
  std::vector<Params> points{{}};
  for (const auto& [name, list] : node.members()) {
    std::vector<ParamValue> values;
    for (const Node& item : list.one_or_more()) {
      ParamValue value = parse_value(name, item);
      if (std::find(values.begin(), values.end(), value) == values.end())
        values.push_back(std::move(value));
    }
    if (points.size() * values.size() > max_sweep) {
      node.fail(
          fmt::format("the sweep is above the limit of {} points; list fewer values", max_sweep));
    }
    points = with_each(points, name, values);
  }
  return points;
}

void check_identifier(const std::string& name, const Node& value) {
  const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || (name[0] >= '0' && name[0] <= '9') ||
      !std::all_of(name.begin(), name.end(), is_word)) {
    value.fail(
        "expressions cannot use this name; write letters, digits and _, with no digit first");
  }
}

}  // namespace vkdrift
