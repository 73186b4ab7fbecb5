// exp and log with their relatives, within 2 ULP over the whole range. They use only arithmetic,
// since a driver's exp may be off by 2|x| ULP and its log by 2^-21 near 1.
#ifndef EXPONENTIAL_GLSL
#define EXPONENTIAL_GLSL

#include "include/divide.glsl"

// The head has few bits, so its multiples are exact.
const float LN2_HEAD = 0.693359375;
const float LN2_REST = -2.12194440e-4;

// e^(x + rest) = (1 + fraction) * 2^power
struct Exponential {
  float fraction;
  int power;
};

// For an argument from -120 to 100.
Exponential split_bounded_exp(float bounded, float rest) {
  precise float n = roundEven((bounded + rest) * 1.44269504);
  precise float r = fma(-n, LN2_REST, fma(-n, LN2_HEAD, bounded)) + rest;
  precise float tail = fma(r, fma(r, fma(r, 1.0 / 40320.0, 1.0 / 5040.0), 1.0 / 720.0), 1.0 / 120.0);
  precise float fraction = fma(r * r, fma(r, fma(r, fma(r, tail, 1.0 / 24.0), 1.0 / 6.0), 0.5), r);
  return Exponential(fraction, int(n));
}

Exponential split_exp(float x, float rest) { return split_bounded_exp(clamp(x, -120.0, 100.0), rest); }

// `rest` is small, and carries what x has no bits for.
float exponential(float x, float rest) {
  Exponential parts = split_exp(x, rest);
  return is_nan(x) ? x : scale_by_power_of_two(1.0 + parts.fraction, parts.power);
}

float exponential(float x) { return exponential(x, 0.0); }

float exponential_minus_one(float x) {
  if (is_nan(x) || abs(x) > 20.0) return exponential(x) - 1.0;
  Exponential parts = split_exp(x, 0.0);
  float scale = power_of_two(parts.power);
  precise float result = scale * parts.fraction + (scale - 1.0);
  return result;
}

// log(x) + rest, where `rest` is small.
float logarithm(float x, float rest) {
  if (magnitude_bits(x) == 0u) return with_sign(uintBitsToFloat(INFINITY_BITS), SIGN_BIT);
  if (sign_bit(x) != 0u) return uintBitsToFloat(NAN_BITS);
  if (!is_finite(x)) return x;
  Unpacked parts = unpack_float(x);
  bool above_sqrt2 = parts.mantissa > 0xb504f3u;
  float e = float(parts.exponent + (above_sqrt2 ? 24 : 23));
  precise float f = float(parts.mantissa) * power_of_two(above_sqrt2 ? -24 : -23) - 1.0;
  // log(1 + f) = 2 atanh s = f - s (f - series), which keeps the quotient out of the leading term.
  precise float s = f / (2.0 + f);
  precise float z = s * s;
  precise float series = z * (2.0 / 3.0 + z * (0.4 + z * (2.0 / 7.0 + z * (2.0 / 9.0))));
  precise float result = e * LN2_HEAD + (f - (s * (f - series) - (e * LN2_REST + rest)));
  return result;
}

float logarithm(float x) { return logarithm(x, 0.0); }

float logarithm_one_plus(float x) {
  if (magnitude_bits(x) < 0x33000000u) return x;
  precise float sum = 1.0 + x;
  precise float lost = x - (sum - 1.0);
  return logarithm(sum, sum > 0.0 && sum < 1e9 ? lost / sum : 0.0);
}

#endif
