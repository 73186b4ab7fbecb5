// The bindings of a convolution that is no matmul.
#include "include/tensors.glsl"
#include "include/indexing.glsl"
#include "conv/patches.glsl"
#include "matmul/clip.glsl"

SCALAR_INPUT(0, x, value)
SCALAR_INPUT(1, w, value)
SCALAR_OUTPUT(2, result, value)
#ifdef BIAS
SCALAR_INPUT(3, bias, value)
#else
value load_bias(uint plane) { return value(0); }
#endif

value x_at(Tap tap) { return tap.is_inside ? load_x(tap.place) : value(0); }
