// Rounds each 32 values to signed bytes and an f32 scale, as kernels/ops/matmul/integer_dot.hpp lays
// them out. One invocation per block.
#version 450
#include "include/tensors.glsl"
#include "include/indexing.glsl"
#include "include/float_bits.glsl"

VECTOR_INPUT(0, a, vec4)
VECTOR_OUTPUT(1, codes, ivec4)

layout(push_constant) uniform Push { uint blocks; } push;

void main() {
  uint block = invocation_index();
  if (block >= push.blocks) return;
  vec4 quads[8];
  // By their bits, so that a NaN is the largest.
  uvec4 largest = uvec4(0u);
  [[unroll]] for (uint i = 0u; i < 8u; ++i) {
    quads[i] = load_a(8u * block + i);
    largest = max(largest, floatBitsToUint(quads[i]) & ~SIGN_BIT);
  }
  float scale = uintBitsToFloat(max(max(largest.x, largest.y), max(largest.z, largest.w))) / 127.0;
  bool has_codes = is_finite(scale) && scale >= power_of_two(-126);
  ivec4 words[2];
  [[unroll]] for (uint i = 0u; i < 8u; ++i) {
    ivec4 codes = ivec4(roundEven(has_codes ? quads[i] / scale : vec4(0.0)));
    words[i / 4u][i % 4u] = int(pack_bytes(uvec4(codes) & 0xffu));
  }
  store_codes(3u * block, words[0]);
  store_codes(3u * block + 1u, words[1]);
  store_codes(3u * block + 2u, ivec4(floatBitsToInt(scale), 0, 0, 0));
}
