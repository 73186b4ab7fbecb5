// The ACTIVATION of a matmul or a convolution, which keeps NaN.
#include "include/float_bits.glsl"

#define NONE 0
#define RELU 1
#define RELU6 2

value activate(value x) {
#ifndef INTEGER_ARITHMETIC
  if (ACTIVATION != NONE && is_nan(float(x))) return x;
#endif
  if (ACTIVATION != NONE) x = max(x, value(0));
  return ACTIVATION == RELU6 ? min(x, value(6)) : x;
}
