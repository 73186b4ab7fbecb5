// Eight neighbouring halves in a row of each operand, or with B_BY_COLUMNS in a column of b. Past an
// edge they are some other elements. A_VECTORS and B_VECTORS load them as one aligned vector. Without
// those, terms past the slice's end are zero already.
uint pair_of(float low, float high) { return packFloat2x16(f16vec2(low, high)); }

uvec4 octet_of(vec4 low, vec4 high) {
  return uvec4(pair_of(low.x, low.y), pair_of(low.z, low.w), pair_of(high.x, high.y), pair_of(high.z, high.w));
}

#define GATHERED(element)                                                 \
  vec4 quads[2];                                                          \
  [[unroll]] for (uint i = 0u; i < 8u; ++i) quads[i / 4u][i % 4u] = element; \
  return octet_of(quads[0], quads[1])

#ifdef A_VECTORS
layout(binding = 0) restrict readonly buffer a_block { uvec4 a_data[]; };
#endif

uvec4 a_octet(Slice slice, uint row, uint k) {
  row = min(row, push.m - 1u);
#if !defined(A_VECTORS)
  GATHERED(IS_INSIDE(k + i) ? a_at(slice, row, k + i) : 0.0);
#elif defined(A_PATCHES)
  Tap tap = tap_of(slice.batch, row, KEPT_INSIDE(k, 8u));
  return tap.is_inside ? a_data[tap.place >> 3] : uvec4(0u);
#else
  return a_data[(slice.a + row * push.k >> 3) + (KEPT_INSIDE(k, 8u) >> 3)];
#endif
}

#if defined(B_QUANTISED)
VECTOR_INPUT(1, b, vec4)
uvec4 b_aligned(uint octet) { return octet_of(load_b(2u * octet), load_b(2u * octet + 1u)); }
#elif defined(B_VECTORS)
layout(binding = 1) restrict readonly buffer b_block { uvec4 b_data[]; };
uvec4 b_aligned(uint octet) { return b_data[octet]; }
#endif

uint b_place(Slice slice, uint k, uint column) {
#ifdef B_BY_COLUMNS
  return (slice.b + min(column, push.n - 1u) * push.k >> 3) + (KEPT_INSIDE(k, 8u) >> 3);
#else
  // Rows that are no whole vectors have been padded.
  return KEPT_INSIDE(k, 1u) * ceil_div(push.n, 8u) + (slice.b + min(column, push.n - 1u) >> 3);
#endif
}

uvec4 b_octet(Slice slice, uint k, uint column) {
#if defined(B_VECTORS)
  return b_aligned(b_place(slice, k, column));
#elif defined(B_BY_COLUMNS)
  GATHERED(IS_INSIDE(k + i) ? b_at(slice, k + i, min(column, push.n - 1u)) : 0.0);
#else
  GATHERED(b_at(slice, KEPT_INSIDE(k, 1u), min(column + i, push.n - 1u)));
#endif
}

// Terms past the slice's end become zero, in both operands so that no NaN gets in.
uvec4 trim(Slice slice, uint k, uvec4 terms) { return IS_INSIDE(k) ? terms : uvec4(0u); }
