// 2×2 blocks to dense. One invocation per texel.
#version 450
#include "include/texels.glsl"
#include "include/packing.glsl"

TEXEL_INPUT(0, texels, value4)
SCALAR_OUTPUT(1, dense, value)

layout(push_constant) uniform Push {
  uint texels;
  uint rows;
  uint columns;
} push;

void main() {
  uint index = invocation_index();
  if (index >= push.texels) return;

  Block block = block_of(index, push.rows, push.columns);
  value4 texel = load_texels(index);
  [[unroll]] for (int lane = 0; lane < 4; ++lane) {
    if (block.valid[lane]) store_dense(block.elements[lane], texel[lane]);
  }
}
