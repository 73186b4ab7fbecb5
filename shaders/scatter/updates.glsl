// The indices and values of a scatter. An update is INDEX_RANK coordinates and a slice of values.
#include "include/indexing.glsl"

SCALAR_INPUT(0, indices, uint)
SCALAR_INPUT(1, values, value)

layout(push_constant) uniform Push {
  uint count;  // of invocations with work
  uint slice_size;
  uint update_stride;   // between the values of two updates: 0 for a scalar
  uint element_stride;  // between the values within a slice
  uint slot_strides[MAX_RANK];
  MORE_PUSH_CONSTANTS
} push;

uint slot_of(uint update) {
  uint slot = 0u;
  [[unroll]] for (uint axis = 0u; axis < INDEX_RANK; ++axis) {
    slot += load_indices(update * INDEX_RANK + axis) * push.slot_strides[axis];
  }
  return slot;
}

value value_of(uint update, uint element) {
  return load_values(update * push.update_stride + element * push.element_stride);
}
