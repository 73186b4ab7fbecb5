// A product of two packed matrices, one invocation per 2×2 block. It reads whole texels along k, so
// it is right only if their padding is zero.
#version 450
#include "include/texels.glsl"
#include "include/indexing.glsl"

TEXEL_INPUT(0, a, value4)
TEXEL_INPUT(1, b, value4)
TEXEL_OUTPUT(2, result, value4)

// All in texels.
layout(push_constant) uniform Push { uint count; uint columns; uint depth; } push;

void main() {
  uint index = invocation_index();
  if (index >= push.count) return;
  value4 total = value4(0);
  for (uint k = 0u; k < push.depth; ++k) {
    value4 left = load_a(index / push.columns * push.depth + k);
    value4 right = load_b(k * push.columns + index % push.columns);
    total += left.xxzz * right.xyxy + left.yyww * right.zwzw;
  }
  store_result(index, total);
}
