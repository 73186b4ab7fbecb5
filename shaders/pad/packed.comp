// A mirror pad or its gradient on 2×2 blocks. An invocation takes ELEMENTS consecutive texels, and
// maps each valid lane by itself. Axis 0 is the columns, axis 1 the rows, and RANK at least 3.
#version 450
#include "include/texels.glsl"
#include "pad/mirror.glsl"

TEXEL_INPUT(0, source, value4)
TEXEL_OUTPUT(1, result, value4)

value load_element(Coordinates at) {
  uint batch = at[RANK - 1];
  [[unroll]] for (int axis = RANK - 2; axis >= 2; --axis) {
    batch = batch * SOURCE_EXTENTS[axis] + at[axis];
  }
  uint texel_row = batch * ceil_div(SOURCE_EXTENTS[1], 2u) + (at[1] >> 1);
  uint texel = texel_row * ceil_div(SOURCE_EXTENTS[0], 2u) + (at[0] >> 1);
  return load_source(texel)[2u * (at[1] & 1u) + (at[0] & 1u)];
}

value4 texel_at(uint texel) {
  uvec2 extents = uvec2(RESULT_EXTENTS[0], RESULT_EXTENTS[1]);
  uvec2 texels = (extents + 1u) >> 1;
  uint texel_row = texel / texels.x;
  uvec2 corner = 2u * uvec2(texel % texels.x, texel_row % texels.y);
  Coordinates at;
  UNRAVEL(texel_row / texels.y, 2u, at);
  value4 lanes = value4(0);
  [[unroll]] for (uint lane = 0u; lane < 4u; ++lane) {
    at[0] = corner.x + (lane & 1u);
    at[1] = corner.y + (lane >> 1);
    if (at[0] < extents.x && at[1] < extents.y) lanes[lane] = element(at);
  }
  return lanes;
}

void main() {
  uint first = invocation_index() * ELEMENTS;
  for (uint i = 0u; i < ELEMENTS; ++i) {
    if (first + i < push.count) store_result(first + i, texel_at(first + i));
  }
}
