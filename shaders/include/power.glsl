// C99's pow. The built-in is undefined for x < 0, and loses a bit each time y * log2(x) doubles,
// so here that product is carried as a sum of two floats. Nothing counts on a fused multiply-add.
#ifndef POWER_GLSL
#define POWER_GLSL

#include "include/float_bits.glsl"

// The top 12 significant bits: the product of two such numbers is exact.
float head_of(float x) { return uintBitsToFloat(floatBitsToUint(x) & 0xfffff000u); }

// log2 |x| as (head, rest), for finite nonzero x.
vec2 split_log2(float x) {
  Unpacked parts = unpack_float(x);
  bool above_sqrt2 = parts.mantissa > 0xb504f3u;
  float m = float(parts.mantissa) * power_of_two(above_sqrt2 ? -24 : -23);
  float e = float(parts.exponent + (above_sqrt2 ? 24 : 23));

  // log2 m = C * (s + s^3/3 + s^5/5 + ...), where s = (m - 1) / (m + 1) and C = 2 / ln 2.
  const float C = 2.885390081777927;
  const float C_HEAD = 2.884765625;
  const float C_REST = 6.244567779268e-4;
  precise float reciprocal = 1.0 / (m + 1.0);
  precise float s_head = head_of((m - 1.0) * reciprocal);
  precise float sum_head = head_of(m + 1.0);
  precise float sum_rest = m - (sum_head - 1.0);
  precise float s_rest = (((m - 1.0) - s_head * sum_head) - s_head * sum_rest) * reciprocal;
  precise float s = s_head + s_rest;
  precise float z = s * s;
  precise float series =
      s * z * (C / 3.0 + z * (C / 5.0 + z * (C / 7.0 + z * (C / 9.0 + z * (C / 11.0)))));

  precise float leading = C_HEAD * s_head;
  precise float trailing = (C_REST * s_head + C * s_rest) + series;
  precise float head = head_of(e + (leading + trailing));
  precise float rest = ((e - head) + leading) + trailing;
  return vec2(head, rest);
}

// 2^r for |r| <= 1/2, by its Taylor series.
float exp2_near_zero(float r) {
  precise float tail = 9.6181291e-3 + r * (1.3333558e-3 + r * (1.5403530e-4 + r * 1.5252734e-5));
  precise float result = 1.0 + r * (0.69314718 + r * (0.24022651 + r * (5.5504109e-2 + r * tail)));
  return result;
}

// |x|^y for x and y that are not NaN.
float power_of_magnitude(float x, float y) {
  const uint ONE_BITS = 0x3f800000u;
  if (magnitude_bits(x) == ONE_BITS) return 1.0;
  bool grows = (magnitude_bits(x) > ONE_BITS) == (sign_bit(y) == 0u);
  float limit = uintBitsToFloat(grows ? INFINITY_BITS : 0u);
  // No float is near enough to 1 to survive an exponent of 2^32.
  if (magnitude_bits(x) == 0u || is_infinite(x) || abs(y) > power_of_two(32)) return limit;

  vec2 logarithm = split_log2(x);
  float y_head = head_of(y);
  precise float head = y_head * logarithm.x;
  precise float rest = (y - y_head) * logarithm.x + y * logarithm.y;
  precise float whole = roundEven(head + rest);
  if (abs(whole) > 200.0) return limit;
  precise float fraction = (head - whole) + rest;
  return scale_by_power_of_two(exp2_near_zero(fraction), int(whole));
}

float power(float x, float y) {
  if (floatBitsToUint(x) == floatBitsToUint(1.0)) return 1.0;
  if (is_nan(y)) return y;
  if (y == 0.0) return 1.0;
  if (is_nan(x)) return x;

  bool large = abs(y) >= power_of_two(24);  // whole and even, infinity too
  bool whole = large || floor(y) == y;
  bool odd = !large && whole && (int(y) & 1) != 0;
  bool negative_finite = sign_bit(x) != 0u && is_finite(x) && magnitude_bits(x) != 0u;
  if (negative_finite && !whole) return uintBitsToFloat(NAN_BITS);
  return with_sign(power_of_magnitude(x, y), odd ? sign_bit(x) : 0u);
}

#endif
