#pragma once

#include <algorithm>
#include <cctype>
#include "cmd/config/node.hpp"

namespace vkdrift {

/// A name for a row's id.
inline std::string parse_name(const Node& node) {
  std::string name = node.string();
  if (name.empty()) node.fail("the name is empty; write one");
  if (std::any_of(name.begin(), name.end(), [](unsigned char c) { return std::iscntrl(c); })) {
    node.fail("the name holds a control character; remove it");
  }
  return name;
}

/// The items that one name, or a list of them, picks.
template <typename Items>
auto parse_choices(const Node& node, std::string_view what, const Items& items) {
  std::vector<typename Items::value_type> chosen;
  check_each(node.one_or_more(),
             [&](const Node& name) { chosen.push_back(name.pick(what, items)); });
  return chosen;
}

}  // namespace vkdrift
