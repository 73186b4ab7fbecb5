#pragma once

#include <string_view>

#include "cmd/config/node.hpp"
#include "kernels/tensor/random.hpp"

namespace vkdrift {

/// One value that the dtype can hold. A float may also be a string: "nan", "-inf", "0x1.8p-3".
double parse_element(const Node& node, DType dtype);

RandomSpec parse_random(const Node& node, DType dtype, std::string_view tensor_name);

}  // namespace vkdrift
