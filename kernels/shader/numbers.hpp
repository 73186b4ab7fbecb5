#pragma once

#include <cstdint>
#include <optional>

#include "kernels/shader/reflection.hpp"

namespace vkdrift {

/// A value's bits in a shader's type, or nothing if the type cannot hold it.
std::optional<std::uint64_t> encode_number(double value, NumberType type);

double decode_number(std::uint64_t bits, NumberType type);

/// "uint", "float16_t"
std::string glsl_name(NumberType type);

}  // namespace vkdrift
