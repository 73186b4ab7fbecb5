// cast, one invocation per element or with VECTORS per four. Every rounding is made on the bits, so
// that the store has none to do. FROM and TO are the kinds of the two formats; a float that is
// written has DIGITS bits, a SMALLEST_NORMAL, and a LARGEST value if it saturates. HAZARD truncates.
#version 450
#include "include/tensors.glsl"
#include "include/indexing.glsl"
#include "include/nearest_half.glsl"

#define REAL 0
#define SIGNED 1
#define UNSIGNED 2
#define TRUTH 3

#if FROM == REAL
#define Given float
#define Given4 vec4
#elif FROM == SIGNED
#define Given int
#define Given4 ivec4
#else
#define Given uint
#define Given4 uvec4
#endif

#if TO == REAL
#define Result float
#define Result4 vec4
#elif TO == SIGNED
#define Result int
#define Result4 ivec4
#else
#define Result uint
#define Result4 uvec4
#endif

layout(push_constant) uniform Push { uint count; } push;

#if TO == REAL
// The nearest number of DIGITS bits.
float from_magnitude(uint magnitude) {
  int dropped = findMSB(magnitude) + 1 - DIGITS;
  if (dropped <= 0) return float(magnitude);
  uint kept = magnitude >> dropped;
#ifndef HAZARD
  kept += uint((magnitude & (1u << dropped) - 1u) + (kept & 1u) > 1u << dropped - 1);
#endif
  return float(kept) * power_of_two(dropped);
}

float widened(float x) { return x; }
float widened(uint x) { return from_magnitude(x); }
float widened(int x) { return with_sign(from_magnitude(x < 0 ? -uint(x) : uint(x)), uint(x) & SIGN_BIT); }

float convert(Given given) {
  float x = widened(given);
#ifdef LARGEST
  if (!is_nan(x) && magnitude_bits(x) > floatBitsToUint(LARGEST)) x = with_sign(LARGEST, sign_bit(x));
#endif
#ifdef HAZARD
  int binades_below = max(int(floatBitsToUint(SMALLEST_NORMAL) >> 23) - max(int(magnitude_bits(x) >> 23), 1), 0);
  int dropped = 24 - DIGITS + binades_below;
  if (is_finite(x)) x = dropped > 23 ? 0.0 : uintBitsToFloat(floatBitsToUint(x) >> dropped << dropped);
#endif
  // The stores of the other narrow formats round on the bits themselves.
  return DIGITS == 11 ? nearest_half(x) : x;
}

#elif TO == TRUTH
uint convert(float x) { return uint(magnitude_bits(x) != 0u); }
uint convert(int x) { return uint(x != 0); }
uint convert(uint x) { return uint(x != 0u); }

#else
Result convert(float x) {
  if (is_nan(x)) return Result(0);
  // A float cannot hold the largest int or uint, but holds the power of two after it.
  if (x >= float(HIGHEST / 2u + 1u) * 2.0) return Result(HIGHEST);
  return x <= float(LOWEST) ? Result(LOWEST) : Result(x);
}
Result convert(int x) { return Result(clamp(x, LOWEST, int(min(HIGHEST, 0x7fffffffu)))); }
Result convert(uint x) { return Result(min(x, HIGHEST)); }
#endif

#ifdef VECTORS
VECTOR_INPUT(0, x, Given4)
VECTOR_OUTPUT(1, result, Result4)
Result4 convert(Given4 x) { return Result4(convert(x.x), convert(x.y), convert(x.z), convert(x.w)); }
#else
SCALAR_INPUT(0, x, Given)
SCALAR_OUTPUT(1, result, Result)
#endif

void main() {
  uint index = invocation_index();
  if (index < push.count) store_result(index, convert(load_x(index)));
}
