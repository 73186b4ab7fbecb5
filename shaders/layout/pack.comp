// Dense to 2×2 blocks, with zeros in the padding lanes. One invocation per texel.
#version 450
#include "include/texels.glsl"
#include "include/packing.glsl"

SCALAR_INPUT(0, dense, value)
TEXEL_OUTPUT(1, texels, value4)

layout(push_constant) uniform Push {
  uint texels;
  uint rows;
  uint columns;
} push;

void main() {
  uint index = invocation_index();
  if (index >= push.texels) return;

  Block block = block_of(index, push.rows, push.columns);
  value4 texel = value4(0);
  [[unroll]] for (int lane = 0; lane < 4; ++lane) {
    if (block.valid[lane]) texel[lane] = load_dense(block.elements[lane]);
  }
  store_texels(index, texel);
}
