// Four neighbours in a row of each operand. Past an edge they are some other elements. A_VECTORS and
// B_VECTORS load them as one aligned vector.
#ifdef A_VECTORS
VECTOR_INPUT(0, a, value4)
value4 a_vector(Slice slice, uint row, uint k) {
  return load_a(slice.a + min(row, push.m - 1u) * push.k + min(k, slice.end_k - 4u) >> 2);
}
#else
value4 a_vector(Slice slice, uint row, uint k) {
  uvec4 at = min(k + uvec4(0u, 1u, 2u, 3u), slice.end_k - 1u);
  row = min(row, push.m - 1u);
  return value4(a_at(slice, row, at.x), a_at(slice, row, at.y), a_at(slice, row, at.z), a_at(slice, row, at.w));
}
#endif

#ifdef B_VECTORS
VECTOR_INPUT(1, b, value4)
value4 b_vector(Slice slice, uint k, uint column) {
  return load_b(slice.b + min(k, slice.end_k - 1u) * push.n + min(column, push.n - 4u) >> 2);
}
#else
value4 b_vector(Slice slice, uint k, uint column) {
  uvec4 at = min(column + uvec4(0u, 1u, 2u, 3u), push.n - 1u);
  uint row = min(k, slice.end_k - 1u);
  return value4(b_at(slice, row, at.x), b_at(slice, row, at.y), b_at(slice, row, at.z), b_at(slice, row, at.w));
}
#endif

// Terms past the slice's end become zero, in both operands so that no NaN gets in.
value4 trim_a(Slice slice, uint k, value4 terms) {
#ifdef A_VECTORS
  return k < slice.end_k ? terms : value4(0);
#else
  return mix(value4(0), terms, lessThan(k + uvec4(0u, 1u, 2u, 3u), uvec4(slice.end_k)));
#endif
}

value4 trim_b(Slice slice, uint k, value4 terms) { return k < slice.end_k ? terms : value4(0); }

void emit_vector(Slice slice, uint row, uint column, value4 sums) {
  [[unroll]] for (uint lane = 0u; lane < 4u; ++lane) {
    if (row < push.m && column + lane < push.n) emit(slice, row, column + lane, sums[lane]);
  }
}
