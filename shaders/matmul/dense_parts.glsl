// A part is QUADS times four terms, dealt out so that neighbouring invocations read neighbouring
// memory. Terms past the slice's end count as zero.
#ifdef B_VECTORS
VECTOR_INPUT(1, b, vec4)
#endif

struct Weights {
  vec4 quads[QUADS];
};

vec4 factors[QUADS];

uvec4 terms_of(uint first_k, uint quad) {
#ifdef B_VECTORS
  return first_k + 4u * (quad * WORKGROUP_SIZE + gl_LocalInvocationID.x) + uvec4(0u, 1u, 2u, 3u);
#else
  return first_k + gl_LocalInvocationID.x + WORKGROUP_SIZE * (4u * quad + uvec4(0u, 1u, 2u, 3u));
#endif
}

bool has_part(Slice slice, uint first_k) { return terms_of(first_k, 0u).x < slice.end_k; }

void load_factors(Slice slice, uint row, uint first_k) {
  [[unroll]] for (uint i = 0u; i < QUADS; ++i) {
    uvec4 k = terms_of(first_k, i);
    factors[i] = mix(vec4(0.0), a_quad(slice, row, min(k, slice.end_k - 1u)), lessThan(k, uvec4(slice.end_k)));
  }
}

Weights load_weights(Slice slice, uint column, uint first_k) {
  Weights weights;
  uint start = slice.b + column * push.k;
  [[unroll]] for (uint i = 0u; i < QUADS; ++i) {
    uvec4 k = terms_of(first_k, i);
#ifdef B_VECTORS
    weights.quads[i] = k.x < slice.end_k ? load_b(start + k.x >> 2) : vec4(0.0);
#else
    [[unroll]] for (uint j = 0u; j < 4u; ++j) weights.quads[i][j] = k[j] < slice.end_k ? load_b(start + k[j]) : 0.0;
#endif
  }
  return weights;
}

float product_with(Weights weights) {
  float sum = 0.0;
  [[unroll]] for (uint i = 0u; i < 4u * QUADS; ++i) sum = fma(factors[i / 4u][i % 4u], weights.quads[i / 4u][i % 4u], sum);
  return sum;
}
