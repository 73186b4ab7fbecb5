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

float softplus(float x) {
  return is_nan(x) ? x : max(x, 0.0) + logarithm_one_plus(exponential(-abs(x)));
}

// The normal distribution's tail beyond a, times e^(a²/2): a least-squares fit up to 15.5, to 1e-8.
float scaled_tail(float a) {
  precise float t = 4.0 / (4.0 + a);
  precise float u = t - 0.5;
  precise float high = 6.017905913e-2 + u * (-5.607628058e-2 + u * (-5.016179324e-2 +
                       u * (1.063745034e-2 + u * 1.775770931e-2)));
  precise float result = t * (1.888212835e-1 + u * (3.039482830e-1 + u * (3.871370030e-1 +
                         u * (3.730479648e-1 + u * (2.416093369e-1 + u * high)))));
  return result;
}

// e^(-scale a²) for a power of two as `scale`, without rounding the square.
float bell(float a, float scale) {
  float head = head_of(a);
  precise float rest = (head - a) * (head + a) * scale;
  precise float square = -head * head * scale;
  return exponential(square, rest);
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
  if (is_nan(x)) return x;
  float a = min(abs(x), 15.0);
  float tail = scaled_tail(a);
  float scale = bell(a, 0.5);
  // In these orders, nothing is flushed on the way unless the result is too.
  precise float above_zero = x * (1.0 - tail * scale);
  precise float below_zero = -a * tail * scale;
  return sign_bit(x) == 0u ? above_zero : below_zero;
}

#endif
