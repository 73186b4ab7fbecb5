// Division over the whole f32 range, and the exact floored quotient and remainder.
#ifndef DIVIDE_GLSL
#define DIVIDE_GLSL

#include "include/float_bits.glsl"

// Vulkan promises nothing for a divisor above 2^126, whose reciprocal is subnormal.
float divide(float a, float b) {
  float scale = abs(b) > power_of_two(126) ? 0.25 : 1.0;
  precise float quotient = (a * scale) / (b * scale);
  return quotient;
}

// |a| = quotient * |b| + remainder * 2^exponent, with the quotient modulo 2^32.
struct LongDivision {
  uint quotient;
  uint remainder;
  uint divisor;
  int exponent;
};

// For finite a and b with |a| >= |b| > 0. It works on mantissas, because the device's quotient may
// be 2.5 ULP off, which is enough to put 6 / 3 below 2.
LongDivision long_divide(float a, float b) {
  Unpacked dividend = unpack_float(a);
  Unpacked divisor = unpack_float(b);
  uint quotient = 0u;
  uint remainder = dividend.mantissa;
  int bits_left = dividend.exponent - divisor.exponent;
  do {
    int bits = min(bits_left, 8);  // what fits above a 24-bit remainder
    uint digit = (remainder << bits) / divisor.mantissa;
    remainder = (remainder << bits) - digit * divisor.mantissa;
    quotient = (quotient << bits) + digit;
    bits_left -= bits;
  } while (bits_left > 0);
  return LongDivision(quotient, remainder, divisor.mantissa, divisor.exponent);
}

float floored_quotient(float a, float b) {
  float estimate = divide(a, b);
  if (!is_finite(a) || !is_finite(estimate) || a == 0.0 || b == 0.0) return estimate;
  bool negative = sign_bit(a) != sign_bit(b);
  if (magnitude_bits(a) < magnitude_bits(b)) return negative ? -1.0 : 0.0;
  if (abs(estimate) > power_of_two(30)) return estimate;  // floats this large are whole

  LongDivision division = long_divide(a, b);
  if (!negative) return float(division.quotient);
  return -float(division.quotient + uint(division.remainder != 0u));
}

float floored_remainder(float a, float b) {
  if (!is_finite(a) || is_nan(b) || b == 0.0) return uintBitsToFloat(NAN_BITS);
  if (a == 0.0) return 0.0;
  bool negative = sign_bit(a) != sign_bit(b);
  if (magnitude_bits(a) < magnitude_bits(b)) return negative ? a + b : a;

  LongDivision division = long_divide(a, b);
  uint remainder = division.remainder;
  if (negative && remainder != 0u) remainder = division.divisor - remainder;
  return with_sign(scale_by_power_of_two(float(remainder), division.exponent), sign_bit(b));
}

#endif
