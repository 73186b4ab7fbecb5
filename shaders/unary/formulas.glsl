// One function per unary op and hazard, of which FORMULA names one. The sound ones widen to f32.
#include "include/activations.glsl"
#include "include/sine.glsl"

// The built-ins are undefined below zero, and the reciprocal root at zero too.
float square_root(float x) {
  if (x == 0.0 || floatBitsToUint(x) == INFINITY_BITS) return x;
  return sign_bit(x) != 0u || is_nan(x) ? uintBitsToFloat(NAN_BITS) : sqrt(x);
}

float reciprocal_root(float x) {
  if (x == 0.0) return with_sign(uintBitsToFloat(INFINITY_BITS), sign_bit(x));
  if (sign_bit(x) != 0u || is_nan(x)) return uintBitsToFloat(NAN_BITS);
  return is_finite(x) ? inversesqrt(x) : 0.0;
}

#define op_exp(x) exponential(float(x))
#define op_expm1(x) exponential_minus_one(float(x))
#define op_log(x) logarithm(float(x))
#define op_log1p(x) logarithm_one_plus(float(x))
#define op_sqrt(x) square_root(float(x))
#define op_rsqrt(x) reciprocal_root(float(x))
#define op_sin(x) sine(float(x))
#define op_cos(x) cosine(float(x))
#define op_tanh(x) hyperbolic_tangent(float(x))
#define op_sigmoid(x) sigmoid(float(x))
#define op_softplus(x) softplus(float(x))
#define op_erf(x) error_function(float(x))
#define op_gelu(x) gelu(float(x))
#define op_gelu_tanh(x) gelu_tanh(float(x))
#define op_silu(x) silu(float(x))

#define builtin_exp(x) exp(x)
#define builtin_log(x) log(x)
#define builtin_sin(x) sin(x)
#define builtin_cos(x) cos(x)
#define builtin_tanh(x) tanh(x)

value from_exp_tanh(value x) {
  precise value grown = exp(value(2) * x);
  precise value result = (grown - value(1)) / (grown + value(1));
  return result;
}

value from_exp_gelu(value x) {
  return value(0.5) * x * (value(1) + from_exp_tanh(value(0.7978846) * (x + value(0.044715) * x * x * x)));
}
#define from_exp_gelu_tanh from_exp_gelu

value from_exp_softplus(value x) { return log(value(1) + exp(x)); }
