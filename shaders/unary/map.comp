// A unary op. One invocation per element, or with VECTORS per four.
#version 450
#include "include/tensors.glsl"
#include "include/indexing.glsl"
#include "unary/formulas.glsl"

layout(push_constant) uniform Push { uint count; } push;

value apply(value x) { return value(FORMULA(x)); }

#ifdef VECTORS
VECTOR_INPUT(0, x, value4)
VECTOR_OUTPUT(1, result, value4)
value4 apply(value4 x) { return value4(apply(x.x), apply(x.y), apply(x.z), apply(x.w)); }
#else
SCALAR_INPUT(0, x, value)
SCALAR_OUTPUT(1, result, value)
#endif

void main() {
  uint index = invocation_index();
  if (index < push.count) store_result(index, apply(load_x(index)));
}
