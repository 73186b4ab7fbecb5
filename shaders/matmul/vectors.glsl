// Four neighbours in a row of each operand, or with B_BY_COLUMNS in a column of b. Past an edge they
// are some other elements. A_VECTORS and B_VECTORS load them as one aligned vector.
#ifdef A_VECTORS
VECTOR_INPUT(0, a, value4)
value4 a_vector(Slice slice, uint row, uint k) {
#ifdef A_PATCHES
  Tap tap = tap_of(slice.batch, min(row, push.m - 1u), KEPT_INSIDE(k, 4u));
  return tap.is_inside ? load_a(tap.place >> 2) : value4(0);
#else
  return load_a((slice.a + min(row, push.m - 1u) * push.k >> 2) + (KEPT_INSIDE(k, 4u) >> 2));
#endif
}
#else
value4 a_vector(Slice slice, uint row, uint k) {
  uvec4 at = KEPT_INSIDE(k + uvec4(0u, 1u, 2u, 3u), 1u);
  row = min(row, push.m - 1u);
  return value4(a_at(slice, row, at.x), a_at(slice, row, at.y), a_at(slice, row, at.z), a_at(slice, row, at.w));
}
#endif

#ifdef B_VECTORS
VECTOR_INPUT(1, b, value4)
value4 b_vector(Slice slice, uint k, uint column) {
#ifdef B_BY_COLUMNS
  return load_b((slice.b + min(column, push.n - 1u) * push.k >> 2) + (KEPT_INSIDE(k, 4u) >> 2));
#else
  return load_b(KEPT_INSIDE(k, 1u) * (push.n >> 2) + (slice.b + min(column, push.n - 4u) >> 2));
#endif
}
#else
value4 b_vector(Slice slice, uint k, uint column) {
#ifdef B_BY_COLUMNS
  uvec4 rows = KEPT_INSIDE(k + uvec4(0u, 1u, 2u, 3u), 1u);
  uvec4 at = uvec4(min(column, push.n - 1u));
#else
  uvec4 rows = uvec4(KEPT_INSIDE(k, 1u));
  uvec4 at = min(column + uvec4(0u, 1u, 2u, 3u), push.n - 1u);
#endif
  return value4(b_at(slice, rows.x, at.x), b_at(slice, rows.y, at.y), b_at(slice, rows.z, at.z), b_at(slice, rows.w, at.w));
}
#endif

// Terms past the slice's end become zero, in both operands so that no NaN gets in.
value4 trim_all(Slice slice, uint k, value4 terms) { return IS_INSIDE(k) ? terms : value4(0); }
value4 trim_each(Slice slice, uint k, value4 terms) {
  return mix(value4(0), terms, bvec4(IS_INSIDE(k), IS_INSIDE(k + 1u), IS_INSIDE(k + 2u), IS_INSIDE(k + 3u)));
}

#ifdef A_VECTORS
#define trim_a trim_all
#else
#define trim_a trim_each
#endif
#if defined(B_BY_COLUMNS) && !defined(B_VECTORS)
#define trim_b trim_each
#else
#define trim_b trim_all
#endif
