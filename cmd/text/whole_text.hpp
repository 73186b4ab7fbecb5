#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace vkdrift {

/// In decimal. Nothing unless all of the text is one number that fits.
template <typename Number>
std::optional<Number> whole_text_as(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace vkdrift
