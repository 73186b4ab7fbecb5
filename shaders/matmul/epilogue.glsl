// Adds the bias to a finished sum, applies the activation and stores the result.
#include "include/float_bits.glsl"

#define NONE 0
#define RELU 1
#define RELU6 2

SCALAR_OUTPUT(RESULT_SLOT, result, value)
#ifdef BIAS
SCALAR_INPUT(BIAS_SLOT, bias, value)
#endif

value activate(value x) {
#ifndef INTEGER_ARITHMETIC
  if (ACTIVATION != NONE && is_nan(float(x))) return x;
#endif
  if (ACTIVATION != NONE) x = max(x, value(0));
  return ACTIVATION == RELU6 ? min(x, value(6)) : x;
}

void emit(Slice slice, uint row, uint column, value sum) {
#ifdef BIAS
  bool has_columns = (push.bias_steps & 1u) != 0u;
  uint bias_row = (push.bias_steps & 2u) != 0u ? row : 0u;
  sum += load_bias(slice.bias + (has_columns ? bias_row * push.n + column : bias_row));
#endif
  store_result((slice.batch * push.m + row) * push.n + column, activate(sum));
}
