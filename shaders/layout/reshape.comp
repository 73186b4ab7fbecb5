// A reshape between two packed layouts. One invocation per result texel finds each valid lane's
// texel and lane in the source.
#version 450
#include "include/texels.glsl"
#include "include/packing.glsl"

TEXEL_INPUT(0, source, value4)
TEXEL_OUTPUT(1, result, value4)

layout(push_constant) uniform Push {
  uint texels;
  uint rows;
  uint columns;
  uint source_rows;
  uint source_columns;
} push;

value element_at(uint element) {
  uint line = element / push.source_columns;
  uint column = element - line * push.source_columns;
  uint batch = line / push.source_rows;
  uint row = line - batch * push.source_rows;
  uint texel_row = batch * ceil_div(push.source_rows, 2u) + (row >> 1);
  uint texel = texel_row * ceil_div(push.source_columns, 2u) + (column >> 1);
  return load_source(texel)[2u * (row & 1u) + (column & 1u)];
}

void main() {
  uint index = invocation_index();
  if (index >= push.texels) return;
  Block block = block_of(index, push.rows, push.columns);
  value4 texel = value4(0);
  [[unroll]] for (int lane = 0; lane < 4; ++lane) {
    if (block.valid[lane]) texel[lane] = element_at(block.elements[lane]);
  }
  store_result(index, texel);
}
