#pragma once

#include <algorithm>
#include <functional>
#include <string_view>
#include <vector>

// What C++23's ranges will do.

namespace vkdrift {

bool contains(const auto& items, const auto& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

template <typename T>
bool is_one_of(const T& value, std::initializer_list<T> choices) {
  return contains(choices, value);
}

void append(auto& items, const auto& more) { items.insert(items.end(), more.begin(), more.end()); }

/// A vector of what a function or a member gives for each item.
auto transformed(const auto& items, const auto& function) {
  std::vector<std::decay_t<decltype(std::invoke(function, *items.begin()))>> results;
  results.reserve(items.size());
  for (const auto& item : items) results.push_back(std::invoke(function, item));
  return results;
}

/// The item with this `name`, or null.
auto* find_named(const auto& items, std::string_view name) {
  const auto found =
      std::find_if(items.begin(), items.end(), [&](const auto& item) { return item.name == name; });
  return found == items.end() ? nullptr : &*found;
}

}  // namespace vkdrift
