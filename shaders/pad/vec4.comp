// The tuned mirror pad or its gradient. An invocation stores ELEMENTS vectors, a workgroup apart.
// Away from the edges a vector is a run of the source, and one index serves all four lanes.
#version 450
#include "include/tensors.glsl"
#include "pad/mirror.glsl"

SCALAR_INPUT(0, source, value)
VECTOR_OUTPUT(1, result, value4)

value load_element(Coordinates at) { return load_source(dense_offset(at)); }

value4 vector_at(uint first) {
  bool is_run;
  uint at = dense_offset(first_source(coordinates_of(first), is_run));
  if (is_run) {
    return value4(load_source(at), load_source(at + 1u), load_source(at + 2u), load_source(at + 3u));
  }
  value4 lanes = value4(0);
  [[dont_unroll]] for (uint lane = 0u; lane < 4u; ++lane) {
    lanes = value4(lanes.yzw, element(coordinates_of(min(first + lane, push.count - 1u))));
  }
  return lanes;
}

void main() {
  uint last = (push.count - 1u) >> 2;
  uint first = workgroup_index() * WORKGROUP_SIZE * ELEMENTS + gl_LocalInvocationID.x;
  if (first > last) return;
  // All loads come before any store, so that they are in flight together.
  value4 vectors[ELEMENTS];
  [[unroll]] for (uint i = 0u; i < ELEMENTS; ++i) {
    vectors[i] = vector_at(4u * min(first + i * WORKGROUP_SIZE, last));
  }
  [[unroll]] for (uint i = 0u; i < ELEMENTS; ++i) {
    if (first + i * WORKGROUP_SIZE <= last) store_result(first + i * WORKGROUP_SIZE, vectors[i]);
  }
}
