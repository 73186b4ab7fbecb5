// A binary op on 2×2 blocks. One invocation per output texel; the broadcast walks texels.
#version 450
#define MORE_PUSH_CONSTANTS \
  uint rows; uint columns; uint a_rows; uint a_columns; uint b_rows; uint b_columns;
#include "include/texels.glsl"
#include "include/packing.glsl"
#include "binary/broadcast.glsl"
#include "binary/formulas.glsl"

TEXEL_INPUT(0, a, value4)
TEXEL_INPUT(1, b, value4)
TEXEL_OUTPUT(2, result, value4)

// An operand of one row or column repeats it across the block.
value4 spread(value4 texel, uint rows, uint columns) {
  if (rows == 1u) texel = texel.xyxy;
  if (columns == 1u) texel = texel.xxzz;
  return texel;
}

void main() {
  uint index = invocation_index();
  if (index >= push.count) return;

  uvec2 offsets = operand_offsets(index);
  value4 texel = apply_to_lanes(spread(load_a(offsets.x), push.a_rows, push.a_columns),
                                spread(load_b(offsets.y), push.b_rows, push.b_columns));
#ifndef DIRTY_PADDING
  // Padding must stay zero for the next kernel. A select, since a mask would keep NaN.
  if (((push.rows | push.columns) & 1u) != 0u) {
    texel = mix(value4(0), texel, block_of(index, push.rows, push.columns).valid);
  }
#endif
  store_result(index, texel);
}
