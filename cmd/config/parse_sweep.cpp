#include <fmt/core.h>
#include <algorithm>
#include <cctype>
#include <set>
#include "cmd/config/footprint.hpp"
#include "cmd/config/limits.hpp"
#include "cmd/config/parse_parts.hpp"

namespace vkdrift {

std::vector<Params> parse_sweep(const Node& node, const Node::Members& members,
                                const ValueParser& parse_value) {
  if (members.size() > most_sweep_names)
    node.fail(fmt::format("it is above the limit of {} names; use fewer", most_sweep_names));
  std::vector<std::pair<std::string, std::vector<ParamValue>>> axes;
  std::size_t count = 1;
  check_each(members, [&](const Node::Members::value_type& member) {
    std::vector<ParamValue> values;
    std::set<ParamValue> seen;
    for (const Node& item : member.second.one_or_more()) {
      ParamValue value = parse_value(member.first, item);
      if (seen.insert(value).second) values.push_back(std::move(value));
    }
    if (count * values.size() > most_sweep_points) {
      node.fail(fmt::format("the sweep is above the limit of {} points; list fewer values",
                            most_sweep_points));
    }
    count *= values.size();
    axes.emplace_back(member.first, std::move(values));
  });
  Params longest;
  for (const auto& [name, values] : axes) {
    longest[name] = *std::ranges::max_element(values, {}, [](const ParamValue& value) {
      const auto* text = std::get_if<std::string>(&value);
      return text != nullptr ? text->size() : 0;
    });
  }
  Footprint().check_room(node, count * Footprint::of(VariantChoice{.params = longest}));
  std::vector<Params> points{{}};
  for (const auto& [name, values] : axes) points = with_each(points, name, values);
  return points;
}

void check_identifier(const std::string& name, const Node& value) {
  const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || (name[0] >= '0' && name[0] <= '9') || !std::ranges::all_of(name, is_word)) {
    value.fail(
        "expressions cannot use this name; write letters, digits and _, with no digit first");
  }
}

}  // namespace vkdrift
