// A matmul for few rows of a and a transposed b, in f32. A workgroup takes COLUMNS rows of b. Each
// invocation holds a part of a's row, and multiplies it with the same part of all of those.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#ifdef GL_EXT_integer_dot_product
#extension GL_EXT_integer_dot_product : enable
#endif
#include "include/tensors.glsl"
#include "include/subgroups.glsl"
#include "matmul/product.glsl"

#if !defined(A_VECTORS)
vec4 a_quad(Slice slice, uint row, uvec4 k) {
  return vec4(a_at(slice, row, k.x), a_at(slice, row, k.y), a_at(slice, row, k.z), a_at(slice, row, k.w));
}
#elif !defined(INTEGER_DOT)
VECTOR_INPUT(0, a, vec4)
vec4 a_quad(Slice slice, uint row, uvec4 k) { return load_a(slice.a + row * push.k + k.x >> 2); }
#endif

#ifdef CODE_BITS
#include "matmul/quantised_parts.glsl"
#else
#include "matmul/dense_parts.glsl"
#endif

// Room for subgroups of any size.
shared float partials[COLUMNS][FIXED(workgroup_size)];

void main() {
  uint tiles = ceil_div(push.n, COLUMNS);
  uint line = workgroup_index() / tiles;
  uint first_column = workgroup_index() % tiles * COLUMNS;
  uint row = line % push.m;
  Slice slice = slice_of(line / push.m);
  if (is_past_last(line / push.m, slice)) return;

  float sums[COLUMNS];
  [[unroll]] for (uint j = 0u; j < COLUMNS; ++j) sums[j] = 0.0;
  for (uint k = slice.first_k; has_part(slice, k); k += WORKGROUP_SIZE * 4u * QUADS) {
    Weights weights[COLUMNS];
    [[unroll]] for (uint j = 0u; j < COLUMNS; ++j) weights[j] = load_weights(slice, min(first_column + j, push.n - 1u), k);
    load_factors(slice, row, k);
    [[unroll]] for (uint j = 0u; j < COLUMNS; ++j) sums[j] += product_with(weights[j]);
  }

  [[unroll]] for (uint j = 0u; j < COLUMNS; ++j) {
    float sum = subgroupAdd(sums[j]);
    if (subgroupElect()) partials[j][gl_SubgroupID] = sum;
  }
  barrier();
  for (uint j = gl_LocalInvocationID.x; j < COLUMNS && first_column + j < push.n; j += WORKGROUP_SIZE) {
    float sum = 0.0;
    for (uint i = 0u; i < subgroup_count(); ++i) sum += partials[j][i];
    emit(slice, row, first_column + j, sum);
  }
}
