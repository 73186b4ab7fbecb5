#pragma once

#include <cstddef>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>
#include "cmd/config/case.hpp"
#include "kernels/cpu/thread_pool.hpp"

namespace vkdrift {

// Ways to make a case's JSON smaller. None of them knows whether the result is a valid case.

/// Axes of inputs that change together.
struct AxisGroup {
  std::vector<std::pair<std::string, std::size_t>> axes;
  std::size_t extent = 0;
};

/// Longest first: all axes of one extent, since they may have to agree, and then pairs and single
/// ones.
std::vector<AxisGroup> axis_groups(const Case& source);

/// The key of a user's variant that has the group's size as a plain number, so that a shorter axis
/// would make a sound shader fail; empty if there is none. Where the failure `is_stray`, so does
/// any fixed dispatch.
std::string pinning_key(const nlohmann::ordered_json& json, const Case& source,
                        const AxisGroup& group, bool is_stray);

enum class Crop : std::uint8_t { regenerate, keep_start, keep_end };

/// Nothing where that would list too many values.
std::optional<nlohmann::ordered_json> cropped(nlohmann::ordered_json json, const Case& source,
                                              const AxisGroup& group, std::size_t extent, Crop crop,
                                              ThreadPool& pool);

/// Chains without their later steps, or without one step.
std::vector<nlohmann::ordered_json> with_fewer_steps(const nlohmann::ordered_json& json);

/// A tensor as data, or as a fill if all values are the same.
nlohmann::ordered_json tensor_to_json(const TensorType& type, const std::vector<double>& values);

}  // namespace vkdrift
