#pragma once

#include <cmath>
#include <cstddef>

namespace vkdrift {

/// C99's pow. glibc's gives NaN for these two where the other operand is a signalling NaN.
inline float power(float base, float exponent) {
  return exponent == 0 || base == 1 ? 1 : std::pow(base, exponent);
}

/// The same on arrays, within 0.51 ULP.
void powers(const float* bases, const float* exponents, float* results, std::size_t count);

}  // namespace vkdrift
