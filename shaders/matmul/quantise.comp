// Rounds each 32 values to whole numbers of BYTES and an f32 scale, as
// kernels/ops/matmul/integer_dot.hpp lays them out. One invocation per four values.
#version 450
#include "include/tensors.glsl"
#include "include/indexing.glsl"
#include "include/float_bits.glsl"

VECTOR_INPUT(0, a, vec4)
SCALAR_OUTPUT(1, codes, int)

layout(push_constant) uniform Push { uint blocks; } push;

void main() {
  uint block = invocation_index() / 8u;
  uint quad = invocation_index() % 8u;
  if (block >= push.blocks) return;
  // By their bits, so that a NaN is the largest.
  uvec4 largest = uvec4(0u);
  [[unroll]] for (uint i = 0u; i < 8u; ++i) largest = max(largest, floatBitsToUint(load_a(8u * block + i)) & ~SIGN_BIT);
  float scale = uintBitsToFloat(max(max(largest.x, largest.y), max(largest.z, largest.w))) / float(127u << 8u * (BYTES - 1u));
  bool has_codes = is_finite(scale) && scale >= power_of_two(-126);
  ivec4 codes = ivec4(roundEven(has_codes ? load_a(8u * block + quad) / scale : vec4(0.0)));
  uint start = block * (8u * BYTES + 4u) + quad;
  [[unroll]] for (uint i = 0u; i < BYTES; ++i) {
    store_codes(start + 8u * i, int(pack_bytes(uvec4(codes) & 0xffu)));
    codes = codes + 128 >> 8;
  }
  if (quad < 4u) store_codes(start + 8u * BYTES, quad == 0u ? floatBitsToInt(scale) : 0);
}
