#pragma once

#include <string_view>

#include "cmd/config/node.hpp"
#include "cmd/config/tensor_source.hpp"
#include "cmd/config/user_files.hpp"

namespace vkdrift {

/// The name gives a random tensor its default seed, so that two
/// inputs without one still differ.
TensorSource parse_tensor(const Node& node, std::string_view name, UserFiles& files);

DType parse_dtype(const Node& node);

/// An object's `dtype` and `shape`.
TensorType parse_tensor_type(const Node& node);

}  // namespace vkdrift
