// Rounds to the nearest half, with ties to even, whatever the device's own conversion does.
#ifndef NEAREST_HALF_GLSL
#define NEAREST_HALF_GLSL

#include "include/float_bits.glsl"

float nearest_half(float x) {
  uint bits = magnitude_bits(x);
  if (bits >= floatBitsToUint(65520.0)) return is_nan(x) ? x : with_sign(uintBitsToFloat(INFINITY_BITS), sign_bit(x));
  if (bits < floatBitsToUint(power_of_two(-14))) return roundEven(x * power_of_two(24)) * power_of_two(-24);
  return uintBitsToFloat(bits + 0xfffu + (bits >> 13 & 1u) & ~0x1fffu | sign_bit(x));
}

vec4 nearest_halves(vec4 v) {
  return vec4(nearest_half(v.x), nearest_half(v.y), nearest_half(v.z), nearest_half(v.w));
}

#endif
