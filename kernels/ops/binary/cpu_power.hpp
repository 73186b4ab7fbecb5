#pragma once

#include <cstddef>

namespace vkdrift {

/// C99's pow on arrays, within 0.51 ULP.
void powers(const float* bases, const float* exponents, float* results, std::size_t count);

}  // namespace vkdrift
