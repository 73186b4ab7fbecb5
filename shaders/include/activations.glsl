// Functions that are usually built from an exp that overflows or cancels. Here no exponent is ever
// positive and large, and tails keep their relative accuracy.
#ifndef ACTIVATIONS_GLSL
#define ACTIVATIONS_GLSL

#include "include/exponential.glsl"
#include "include/power.glsl"

float hyperbolic_tangent(float x) {
  float grown = exponential_minus_one(2.0 * min(abs(x), 10.0));
  precise float result = grown / (grown + 2.0);
  return is_nan(x) ? x : with_sign(result, sign_bit(x));
}

float sigmoid(float x) {
  float small = exponential(-abs(x));
  precise float result = (sign_bit(x) == 0u ? 1.0 : small) / (1.0 + small);
  return is_nan(x) ? x : result;
}

// x times the sigmoid of a gate that has x's sign and this size, of at most 120. The power of two
// comes last, since the sigmoid is subnormal before the product is.
float gated(float x, float size) {
  Exponential parts = split_exp(-size, 0.0);
  precise float mantissa = 1.0 + parts.fraction;
  precise float divisor = fma(mantissa, power_of_two(max(parts.power, -126)), 1.0);
  bool is_negative = sign_bit(x) != 0u;
  precise float quotient = (is_negative ? max(x, -120.0) * mantissa : x) / divisor;
  return is_nan(x) ? x : is_negative ? scale_by_power_of_two(quotient, parts.power) : quotient;
}

float silu(float x) { return gated(x, min(abs(x), 120.0)); }

// (1 + tanh v) / 2 is the sigmoid of 2v, which does not cancel.
float gelu_tanh(float x) {
  float a = min(abs(x), 11.25);
  precise float size = a * fma(0.0713548163, a * a, 1.59576912);
  return gated(x, size);
}

float softplus(float x) {
  return is_nan(x) ? x : max(x, 0.0) + logarithm_one_plus(exponential(-abs(x)));
}

// The normal distribution's tail beyond a, times e^(a²/2): a least-squares fit up to 15.5, to 1e-8.
float scaled_tail(float a) {
  // Under a declared rounding mode a division is long, so this is a root and a step of Newton's.
  precise float divisor = fma(0.25, a, 1.0);
  float root = inversesqrt(divisor);
  precise float t = fma(fma(-divisor, root * root, 1.0), root * root, root * root);
  precise float u = t - 0.5;
  precise float high = fma(u, fma(u, fma(u, fma(u, 1.775770931e-2, 1.063745034e-2), -5.016179324e-2),
                                  -5.607628058e-2), 6.017905913e-2);
  precise float middle = fma(u, fma(u, fma(u, high, 2.416093369e-1), 3.730479648e-1), 3.871370030e-1);
  precise float result = t * fma(u, fma(u, middle, 3.039482830e-1), 1.888212835e-1);
  return result;
}

// e^(-scale a²) for a power of two as `scale` and a up to 15, without rounding the square.
float bell(float a, float scale) {
  float head = head_of(a);
  precise float rest = (head - a) * (head + a) * scale;
  precise float square = -head * head * scale;
  Exponential parts = split_bounded_exp(square, rest);
  return scale_by_power_of_two(1.0 + parts.fraction, parts.power);
}

float error_function(float x) {
  if (is_nan(x)) return x;
  float a = min(abs(x), 5.0);
  precise float z = a * a;
  precise float high = -2.685369110e-2 + z * (5.188098890e-3 + z * (-8.008189330e-4 + z * 7.847259150e-5));
  precise float near = a + a * (0.128379166 + z * (-3.761262557e-1 + z * (1.128358225e-1 + z * high)));
  // The second term alone could be subnormal, and flushed.
  if (a < 1e-30) near = a * 1.12837917;
  precise float far = 1.0 - 2.0 * scaled_tail(1.41421356 * a) * bell(a, 1.0);
  return with_sign(a < 1.0 ? near : far, sign_bit(x));
}

float gelu(float x) {
  float a = min(abs(x), 15.0);
  float tail = scaled_tail(a);
  float scale = bell(a, 0.5);
  // In these orders, nothing is flushed on the way unless the result is too.
  precise float above_zero = x * fma(-tail, scale, 1.0);
  precise float below_zero = -a * tail * scale;
  return is_nan(x) ? x : sign_bit(x) == 0u ? above_zero : below_zero;
}

#endif
