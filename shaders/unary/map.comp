// A unary op. An invocation takes one element, or VECTORS vectors of four, a workgroup apart.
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

void main() {
  uint first = workgroup_index() * WORKGROUP_SIZE * VECTORS + gl_LocalInvocationID.x;
  if (first >= push.count) return;

  // The later loads arrive while the first vector is computed.
  value4 x[VECTORS];
  [[unroll]] for (uint i = 0u; i < VECTORS; ++i) x[i] = load_x(min(first + i * WORKGROUP_SIZE, push.count - 1u));
  [[unroll]] for (uint i = 0u; i < VECTORS; ++i) {
    value4 result = apply(x[i]);
    if (first + i * WORKGROUP_SIZE < push.count) store_result(first + i * WORKGROUP_SIZE, result);
  }
}
#else
SCALAR_INPUT(0, x, value)
SCALAR_OUTPUT(1, result, value)

void main() {
  uint index = invocation_index();
  if (index < push.count) store_result(index, apply(load_x(index)));
}
#endif
