// Eight neighbouring halves in a row of each operand. Past an edge they are some other elements.
// A_VECTORS and B_VECTORS load them as one aligned vector.
uint pair_of(float low, float high) { return packFloat2x16(f16vec2(low, high)); }

#ifdef A_VECTORS
layout(binding = 0) restrict readonly buffer a_block { uvec4 a_data[]; };
uvec4 a_octet(Slice slice, uint row, uint k) {
  return a_data[(slice.a + min(row, push.m - 1u) * push.k >> 3) + (min(k, slice.end_k - 8u) >> 3)];
}
#else
// This one also makes zero of the terms past the slice's end.
uvec4 a_octet(Slice slice, uint row, uint k) {
  float terms[8];
  [[unroll]] for (uint i = 0u; i < 8u; ++i) {
    float term = a_at(slice, min(row, push.m - 1u), min(k + i, slice.end_k - 1u));
    terms[i] = k + i < slice.end_k ? term : 0.0;
  }
  return uvec4(pair_of(terms[0], terms[1]), pair_of(terms[2], terms[3]), pair_of(terms[4], terms[5]), pair_of(terms[6], terms[7]));
}
#endif

#ifdef B_VECTORS
layout(binding = 1) restrict readonly buffer b_block { uvec4 b_data[]; };
uvec4 b_octet(Slice slice, uint k, uint column) {
  return b_data[min(k, slice.end_k - 1u) * (push.n >> 3) + (slice.b + min(column, push.n - 8u) >> 3)];
}
#else
uvec4 b_octet(Slice slice, uint k, uint column) {
  uvec4 pairs;
  k = min(k, slice.end_k - 1u);
  [[unroll]] for (uint i = 0u; i < 4u; ++i) {
    uvec2 at = min(column + 2u * i + uvec2(0u, 1u), push.n - 1u);
    pairs[i] = pair_of(b_at(slice, k, at.x), b_at(slice, k, at.y));
  }
  return pairs;
}
#endif

// Terms past the slice's end become zero, in both operands so that no NaN gets in.
uvec4 trim(Slice slice, uint k, uvec4 terms) { return k < slice.end_k ? terms : uvec4(0u); }
