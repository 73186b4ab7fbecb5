#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernels/plan/limits.hpp"
#include "kernels/tensor/precision.hpp"

namespace vkdrift {

using Names = std::vector<std::string_view>;

template <typename Items>
Names names_of(const Items& items) {
  Names names;
  for (const auto& item : items) {
    if constexpr (requires { item.name; }) {
      names.emplace_back(item.name);
    } else {
      names.push_back(name_of(item));
    }
  }
  return names;
}

/// A user's text made short and harmless enough for a message.
std::string printable(std::string_view text);

/// "unknown op 'ad'; did you mean 'add'? ..." It lists the choices.
std::string unknown_name(std::string_view what, std::string_view given, const Names& known);

}  // namespace vkdrift
