// Copies through a strided view, converting the format: a transposition, a tiling or a cast.
// One invocation per output element.
#version 450
#include "include/tensors.glsl"
#include "include/indexing.glsl"

SCALAR_INPUT(0, source, value)
SCALAR_OUTPUT(1, result, value)

layout(push_constant) uniform Push {
  uint count;
  uint extents[MAX_RANK];  // innermost first
  uint strides[MAX_RANK];
} push;

void main() {
  uint index = invocation_index();
  if (index >= push.count) return;

  uint offset = 0u;
  uint rest = index;
  [[unroll]] for (uint axis = 0u; axis + 1u < RANK; ++axis) {
    offset += rest % push.extents[axis] * push.strides[axis];
    rest /= push.extents[axis];
  }
  store_result(index, load_source(offset + rest * push.strides[RANK - 1]));
}
