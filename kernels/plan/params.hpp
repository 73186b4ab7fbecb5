#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace vkdrift {

/// A whole number, the name of one of a parameter's choices, or a user's fraction.
using ParamValue = std::variant<std::int64_t, std::string, double>;
using Params = std::map<std::string, ParamValue, std::less<>>;

inline std::string format_param(const ParamValue& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

/// "a=1,b=x", in name order.
inline std::string format_params(const Params& params, std::string_view separator) {
  std::string text;
  for (const auto& [name, value] : params) {
    text.append(text.empty() ? "" : separator).append(name).append("=").append(format_param(value));
  }
  return text;
}

/// Each point, once with each value.
inline std::vector<Params> with_each(const std::vector<Params>& points, const std::string& name,
                                     const std::vector<ParamValue>& values) {
  std::vector<Params> extended;
  for (const Params& point : points) {
    for (const ParamValue& value : values) extended.emplace_back(point)[name] = value;
  }
  return extended;
}

}  // namespace vkdrift
