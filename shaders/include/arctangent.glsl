// C99's atan2. The built-in may be 4096 ULP off, and is undefined at the origin.
#ifndef ARCTANGENT_GLSL
#define ARCTANGENT_GLSL

#include "include/float_bits.glsl"

const float PI = 3.14159265358979;

// The Taylor series, for |t| <= tan(pi / 8).
float arctangent_near_zero(float t) {
  precise float z = t * t;
  precise float tail = -1.0 / 11.0 + z * (1.0 / 13.0 + z * (-1.0 / 15.0 + z * (1.0 / 17.0)));
  precise float series =
      -1.0 / 3.0 + z * (1.0 / 5.0 + z * (-1.0 / 7.0 + z * (1.0 / 9.0 + z * tail)));
  precise float angle = t + t * (z * series);
  return angle;
}

// atan(small / large), for 0 <= small <= large.
float first_octant_angle(float small, float large) {
  if (is_infinite(large)) return is_infinite(small) ? PI / 4.0 : 0.0;
  if (large == 0.0) return 0.0;

  // Away from both ends of the range, so that the sum and difference stay normal.
  float scale = large > power_of_two(64) ? 0.125 : large < power_of_two(-64) ? power_of_two(64) : 1.0;
  precise float rise = small * scale;
  precise float run = large * scale;
  bool steep = rise > 0.41421356 * run;
  precise float t = (steep ? rise - run : rise) / (steep ? rise + run : run);
  precise float angle = (steep ? PI / 4.0 : 0.0) + arctangent_near_zero(t);
  return angle;
}

float arctangent(float y, float x) {
  if (is_nan(x) || is_nan(y)) return uintBitsToFloat(NAN_BITS);
  bool swapped = abs(y) > abs(x);
  precise float angle = first_octant_angle(abs(swapped ? x : y), abs(swapped ? y : x));
  if (swapped) angle = PI / 2.0 - angle;
  if (sign_bit(x) != 0u) angle = PI - angle;
  return with_sign(angle, sign_bit(y));
}

#endif
