// sin and cos for every float. Vulkan promises 2^-11 within ±π and nothing beyond, so the angle is
// reduced here with as many bits of 2/π as its exponent needs, after Payne and Hanek.
#ifndef SINE_GLSL
#define SINE_GLSL

#include "include/power.glsl"

// The top word of a product. HLSL has no umulExtended.
uint multiply_high(uint a, uint b) {
  uint low = (a & 0xffffu) * (b & 0xffffu);
  uint middle = (a >> 16) * (b & 0xffffu) + (low >> 16);
  uint other = (a & 0xffffu) * (b >> 16) + (middle & 0xffffu);
  return (a >> 16) * (b >> 16) + (middle >> 16) + (other >> 16);
}

// 32 bits of 2/π, of which the first 32 lie before the point.
uint two_over_pi(uint first_bit) {
  const uint WORDS[9] = uint[](0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u,
                               0x3c439041u, 0xfe5163abu, 0xdebbc561u);
  uint word = first_bit >> 5;
  uint shift = first_bit & 31u;
  return WORDS[word] << shift | WORDS[word + 1u] >> 1 >> (31u - shift);
}

// |x| = quadrant * π/2 + rest, modulo 2π.
struct Angle {
  uint quadrant;
  float rest;
};

Angle reduce_angle(float x) {
  if (abs(x) < 0.785) return Angle(0u, abs(x));
  Unpacked parts = unpack_float(x);
  // Earlier bits would add only whole turns.
  uint first = uint(parts.exponent + 30);
  uint middle = two_over_pi(first + 32u);
  uint carried = multiply_high(parts.mantissa, two_over_pi(first + 64u));
  uint low = parts.mantissa * middle + carried;
  uint high = parts.mantissa * two_over_pi(first) + multiply_high(parts.mantissa, middle) +
              uint(low < carried);
  uint quadrant = (high + 0x20000000u) >> 30;
  high -= quadrant << 30;
  uint sign = high & SIGN_BIT;
  if (sign != 0u) {
    high = ~high;
    low = ~low;
  }

  // π/2, scaled by the 30 bits of fraction in `high`.
  const float HEAD = 1.5703125 / 1073741824.0;
  const float REST = 4.8382679e-4 / 1073741824.0;
  float head = head_of(float(high));
  precise float tail = float(int(high) - int(head)) + float(low) * power_of_two(-32);
  precise float rest = head * HEAD + (head * REST + tail * (HEAD + REST));
  return Angle(quadrant, uintBitsToFloat(floatBitsToUint(rest) ^ sign));
}

// sin(|x| + quarter_turns * π/2)
float shifted_sine(float x, uint quarter_turns) {
  if (!is_finite(x)) return uintBitsToFloat(NAN_BITS);
  Angle angle = reduce_angle(x);
  uint quadrant = angle.quadrant + quarter_turns;
  float r = angle.rest;
  precise float z = r * r;
  precise float odd =
      r + r * z * (-1.0 / 6.0 + z * (1.0 / 120.0 + z * (-1.0 / 5040.0 + z * (1.0 / 362880.0))));
  precise float tail = 1.0 / 24.0 + z * (-1.0 / 720.0 + z * (1.0 / 40320.0 - z * 2.7557319e-7));
  precise float even = 1.0 - z * (0.5 - z * tail);
  float result = (quadrant & 1u) == 0u ? odd : even;
  return (quadrant & 2u) == 0u ? result : -result;
}

float sine(float x) { return uintBitsToFloat(floatBitsToUint(shifted_sine(x, 0u)) ^ sign_bit(x)); }
float cosine(float x) { return shifted_sine(x, 1u); }

#endif
