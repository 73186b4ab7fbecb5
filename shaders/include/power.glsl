// C99's pow. The built-in is undefined for x < 0, and loses a bit each time y * log2(x) doubles,
// so here that product is carried as a sum of two floats. It is right whether or not fma() fuses.
#ifndef POWER_GLSL
#define POWER_GLSL

#include "include/float_bits.glsl"

// The top 12 significant bits: the product of two such numbers is exact.
float head_of(float x) { return uintBitsToFloat(floatBitsToUint(x) & 0xfffff000u); }

// log2 (x * 2^shift) as (head, rest), for the bits of a positive normal x.
vec2 split_log2(uint bits, int shift) {
  const uint ROOT_OF_HALF_BITS = 0x3f3504f4u;
  int exponent = int(bits - ROOT_OF_HALF_BITS) >> 23;
  float m = uintBitsToFloat(bits - (uint(exponent) << 23));
  float e = float(exponent + shift);

  // log2 m = C * (s + s^3/3 + s^5/5 + ...), where s = (m - 1) / (m + 1) and C = 2 / ln 2.
  const float C = 2.885390081777927;
  const float C_HEAD = 2.884765625;
  const float C_REST = 6.244567779268e-4;
  precise float reciprocal = 1.0 / (m + 1.0);
  precise float s_head = head_of((m - 1.0) * reciprocal);
  precise float sum_head = head_of(m + 1.0);
  precise float sum_rest = m - (sum_head - 1.0);
  precise float s_rest = fma(-s_head, sum_rest, fma(-s_head, sum_head, m - 1.0)) * reciprocal;
  precise float s = s_head + s_rest;
  precise float z = s * s;
  precise float series =
      s * z * fma(z, fma(z, fma(z, fma(z, C / 11.0, C / 9.0), C / 7.0), C / 5.0), C / 3.0);

  precise float leading = C_HEAD * s_head;
  precise float trailing = fma(C_REST, s_head, C * s_rest) + series;
  precise float head = head_of(e + (leading + trailing));
  precise float rest = ((e - head) + leading) + trailing;
  return vec2(head, rest);
}

// 2^r for |r| <= 1/2, by its Taylor series.
float exp2_near_zero(float r) {
  precise float tail = fma(r, fma(r, fma(r, 1.5252734e-5, 1.5403530e-4), 1.3333558e-3), 9.6181291e-3);
  precise float result = fma(r, fma(r, fma(r, fma(r, tail, 5.5504109e-2), 0.24022651), 0.69314718), 1.0);
  return result;
}

// 2^(y * logarithm), for |y| up to 2^32.
float raise(vec2 logarithm, float y) {
  float y_head = head_of(y);
  precise float head = y_head * logarithm.x;
  precise float rest = fma(y - y_head, logarithm.x, y * logarithm.y);
  precise float whole = roundEven(head + rest);
  precise float fraction = (head - whole) + rest;
  if (abs(whole) > 200.0) return uintBitsToFloat(whole > 0.0 ? INFINITY_BITS : 0u);
  return scale_by_power_of_two(exp2_near_zero(fraction), int(whole));
}

float power(float x, float y) {
  const uint ONE_BITS = 0x3f800000u;
  const uint LEAST_NORMAL_BITS = 0x800000u;
  // No float is near enough to 1 to survive a larger exponent.
  bool is_huge = magnitude_bits(y) > floatBitsToUint(4294967296.0);
  uint bits = floatBitsToUint(x);
  int shift = 0;
  uint sign = 0u;
  // One test lets a positive normal x past all special cases, which cost a GPU a fifth of its time.
  if (is_huge || bits - LEAST_NORMAL_BITS >= INFINITY_BITS - LEAST_NORMAL_BITS) {
    if (bits == ONE_BITS) return 1.0;
    if (is_nan(y)) return y;
    if (y == 0.0) return 1.0;
    if (is_nan(x)) return x;

    bool large = abs(y) >= power_of_two(24);  // whole and even, infinity too
    bool whole = large || floor(y) == y;
    bool is_extreme = magnitude_bits(x) == 0u || is_infinite(x);
    if (sign_bit(x) != 0u && !is_extreme && !whole) return uintBitsToFloat(NAN_BITS);
    if (!large && whole && (int(y) & 1) != 0) sign = sign_bit(x);
    if (magnitude_bits(x) == ONE_BITS) return with_sign(1.0, sign);
    bool grows = (magnitude_bits(x) > ONE_BITS) == (sign_bit(y) == 0u);
    if (is_extreme || is_huge) return uintBitsToFloat((grows ? INFINITY_BITS : 0u) | sign);

    Unpacked parts = unpack_float(x);
    bits = parts.mantissa;
    shift = parts.exponent + 149;
  }
  return with_sign(raise(split_log2(bits, shift), y), sign);
}

#endif
