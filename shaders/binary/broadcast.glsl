// Where an output position finds its two operands. Axes are collapsed to RANK, innermost first.
#include "include/indexing.glsl"

layout(push_constant) uniform Push {
  uint count;
  uint extents[MAX_RANK];
  uint a_strides[MAX_RANK];
  uint b_strides[MAX_RANK];
  MORE_PUSH_CONSTANTS
} push;

uvec2 operand_offsets(uint position) {
  uvec2 offsets = uvec2(0u);
  const uint outermost = RANK - 1;
  [[unroll]] for (uint axis = 0u; axis < outermost; ++axis) {
    uint outer = position / push.extents[axis];
    uint coordinate = position - outer * push.extents[axis];
    offsets += coordinate * uvec2(push.a_strides[axis], push.b_strides[axis]);
    position = outer;
  }
  return offsets + position * uvec2(push.a_strides[outermost], push.b_strides[outermost]);
}
