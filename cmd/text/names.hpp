#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <algorithm>
#include <optional>
#include "cmd/outcome.hpp"

namespace vkdrift {

using Names = std::vector<std::string_view>;

template <typename Items>
Names names_of(const Items& items) {
  Names names;
  for (const auto& item : items) {
    if constexpr (requires { item.name; }) {
      names.emplace_back(item.name);
    } else if constexpr (std::is_convertible_v<decltype(item), std::string_view>) {
      names.emplace_back(item);
    } else {
      names.push_back(name_of(item));
    }
  }
  return names;
}

/// A user's text made short and harmless enough for a message.
std::string printable(std::string_view text);

/// Where `given` is among the names: as it is written, or else as a spelling of just one.
std::optional<std::size_t> position_of(std::string_view given, const Names& names);

/// The name that `given` is most likely a slip for, if any is close.
std::optional<std::string_view> nearest_name(std::string_view given, const Names& known);

/// "unknown op 'ad'; did you mean 'add'? ..." It lists the choices.
std::string unknown_name(std::string_view what, std::string_view given, const Names& known);

/// The item that a command-line argument names. Throws UsageError.
template <typename Items>
const auto& pick_named(std::string_view what, std::string_view given, const Items& items) {
  const Names names = names_of(items);
  const std::optional<std::size_t> found = position_of(given, names);
  if (!found) throw UsageError(unknown_name(what, given, names));
  return items[*found];
}

/// In lower case, and without the spaces, hyphens and underscores between words.
std::string folded(std::string_view name);

/// Whether `given` is `name`: when folded, or as NumPy, TensorFlow, PyTorch or ONNX call it.
bool spells(std::string_view given, std::string_view name);

}  // namespace vkdrift
