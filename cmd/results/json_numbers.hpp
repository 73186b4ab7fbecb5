#pragma once

#include <cmath>
#include <nlohmann/json.hpp>

namespace vkdrift {

/// JSON has no non-finite numbers, so they are the strings of configs.
inline nlohmann::ordered_json number(double value) {
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  return value;
}

}  // namespace vkdrift
