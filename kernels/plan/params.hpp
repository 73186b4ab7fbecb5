#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>

namespace vkdrift {

/// A number, or the name of one of a parameter's choices.
using ParamValue = std::variant<std::int64_t, std::string>;
using Params = std::map<std::string, ParamValue, std::less<>>;

inline std::string format_param(const ParamValue& value) {
  const auto* name = std::get_if<std::string>(&value);
  return name != nullptr ? *name : std::to_string(std::get<std::int64_t>(value));
}

}  // namespace vkdrift
