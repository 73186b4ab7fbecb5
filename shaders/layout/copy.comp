// A plain copy, whose speed is the ceiling for memory-bound kernels. One invocation per vector.
#version 450
#include "include/tensors.glsl"
#include "include/indexing.glsl"

VECTOR_INPUT(0, source, value4)
VECTOR_OUTPUT(1, result, value4)

layout(push_constant) uniform Push { uint vectors; } push;

void main() {
  uint index = invocation_index();
  if (index < push.vectors) store_result(index, load_source(index));
}
