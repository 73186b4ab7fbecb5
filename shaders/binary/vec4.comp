// A binary op on dense tensors, four consecutive outputs at a time. An invocation takes VECTORS
// of them, a workgroup apart so that neighbours touch neighbouring memory.
#version 450
#include "include/tensors.glsl"
#include "binary/broadcast.glsl"
#include "binary/formulas.glsl"

// A_ACCESS and B_ACCESS say where an operand keeps the four values of an output vector.
#define ALIGNED 0    // in one vector
#define REPEATED 1   // in one element
#define SCATTERED 2  // anywhere

#if A_ACCESS == ALIGNED
VECTOR_INPUT(0, a, value4)
#else
SCALAR_INPUT(0, a, value)
#endif
#if B_ACCESS == ALIGNED
VECTOR_INPUT(1, b, value4)
#else
SCALAR_INPUT(1, b, value)
#endif
VECTOR_OUTPUT(2, result, value4)

#define FETCH_0(load, at) load(at.x >> 2)
#define FETCH_1(load, at) value4(load(at.x))
#define FETCH_2(load, at) value4(load(at.x), load(at.y), load(at.z), load(at.w))

void fetch_operands(uint vector, out value4 a, out value4 b) {
  const int LANES = A_ACCESS == SCATTERED || B_ACCESS == SCATTERED ? 4 : 1;
  uvec4 a_at = uvec4(0u);
  uvec4 b_at = uvec4(0u);
  [[unroll]] for (int lane = 0; lane < LANES; ++lane) {
    uvec2 offsets = operand_offsets(min(4u * vector + lane, push.count - 1u));
    a_at[lane] = offsets.x;
    b_at[lane] = offsets.y;
  }
  a = PASTE(FETCH_, A_ACCESS)(load_a, a_at);
  b = PASTE(FETCH_, B_ACCESS)(load_b, b_at);
}

void main() {
  uint last = (push.count - 1u) >> 2;
  uint first = workgroup_index() * WORKGROUP_SIZE * VECTORS + gl_LocalInvocationID.x;
  if (first > last) return;

  // All loads come before any store, so that they are in flight together.
  value4 a[VECTORS];
  value4 b[VECTORS];
  [[unroll]] for (uint i = 0u; i < VECTORS; ++i) {
    fetch_operands(min(first + i * WORKGROUP_SIZE, last), a[i], b[i]);
  }
  [[unroll]] for (uint i = 0u; i < VECTORS; ++i) {
    uint vector = first + i * WORKGROUP_SIZE;
    if (vector <= last) store_result(vector, apply_to_lanes(a[i], b[i]));
  }
}
