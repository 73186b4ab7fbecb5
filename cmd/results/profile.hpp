#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "cmd/results/results.hpp"
#include "kernels/plan/plan.hpp"

namespace vkdrift {

/// What one expression gave on a device.
struct ProbeResult {
  std::string name;
  std::string expression;
  std::optional<double> value;  ///< absent where the device lacks a feature
  std::string meaning;
  std::string advertised;
};

/// A built-in function's worst error over a range.
struct FunctionError {
  std::string name;
  std::string range;
  std::string unit;  ///< "ULP" or "absolute"
  double worst = 0;
  double at = 0;
  std::optional<double> allowed;  ///< by Vulkan, where that is one number
};

/// How a device really does arithmetic.
struct Profile {
  std::string tool_version;
  DeviceRecord device;
  std::vector<std::string> emulated;
  std::vector<ProbeResult> findings;
  std::vector<FunctionError> functions;
  LimitsByName limits;
};

std::string profile_to_json(const Profile& profile);
/// Throws UsageError.
Profile load_profile(const std::string& file);

}  // namespace vkdrift
