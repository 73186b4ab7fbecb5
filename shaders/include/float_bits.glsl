// Tests on a float's bits. Compilers may assume that NaN and infinity never occur, even in isnan.
#ifndef FLOAT_BITS_GLSL
#define FLOAT_BITS_GLSL

const uint SIGN_BIT = 0x80000000u;
const uint INFINITY_BITS = 0x7f800000u;
const uint NAN_BITS = 0x7fc00000u;

uint sign_bit(float x) { return floatBitsToUint(x) & SIGN_BIT; }
uint magnitude_bits(float x) { return floatBitsToUint(x) & ~SIGN_BIT; }

bool is_nan(float x) { return magnitude_bits(x) > INFINITY_BITS; }
bool is_infinite(float x) { return magnitude_bits(x) == INFINITY_BITS; }
bool is_finite(float x) { return magnitude_bits(x) < INFINITY_BITS; }

float with_sign(float magnitude, uint sign) {
  return uintBitsToFloat(floatBitsToUint(magnitude) | sign);
}

// 2^n for n in [-126, 127].
float power_of_two(int n) { return intBitsToFloat(n + 127 << 23); }

// x * 2^n for n in [-252, 254], rounded once.
float scale_by_power_of_two(float x, int n) {
  precise float scaled = x * power_of_two(n >> 1) * power_of_two(n - (n >> 1));
  return scaled;
}

// A magnitude as mantissa * 2^exponent, with the mantissa's top bit at bit 23.
struct Unpacked {
  uint mantissa;
  int exponent;
};

// x is finite and not zero.
Unpacked unpack_float(float x) {
  uint bits = magnitude_bits(x);
  if (bits >= 0x800000u) return Unpacked(bits & 0x7fffffu | 0x800000u, int(bits >> 23) - 150);
  int shift = 23 - findMSB(bits);
  return Unpacked(bits << shift, -149 - shift);
}

#endif
