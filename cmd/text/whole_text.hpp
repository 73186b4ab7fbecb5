#pragma once

#include <charconv>
#include <optional>
#include <string_view>

#include "kernels/platform/text.hpp"

namespace vkdrift {

/// In decimal. Nothing unless all of the text is one number that fits.
template <typename Number>
std::optional<Number> whole_text_as(std::string_view text) {
  Number number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

template <>
inline std::optional<double> whole_text_as<double>(std::string_view text) {
  return decimal_in(text);
}

}  // namespace vkdrift
