#pragma once

#include <filesystem>
#include <string_view>

#include "cmd/config/node.hpp"
#include "cmd/config/tensor_source.hpp"

namespace vkdrift {

/// A `file` is relative to `folder`. The name gives a random tensor its default seed, so that two
/// inputs without one still differ.
TensorSource parse_tensor(const Node& node, std::string_view name,
                          const std::filesystem::path& folder);

/// An object's `dtype` and `shape`.
TensorType parse_tensor_type(const Node& node);

}  // namespace vkdrift
