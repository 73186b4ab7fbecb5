// A matmul through shared memory. A workgroup takes tile_m × tile_n results, tile_k terms at a time,
// and each invocation BLOCK × BLOCK of them. Its rows and vectors of columns are interleaved with
// its neighbours', so that they read different banks. A_VECTORS and B_VECTORS load aligned vectors.
#version 450
#define MORE_SIZES(X) X(1, tile_m) X(2, tile_n) X(3, tile_k)
#include "include/tensors.glsl"
#include "matmul/product.glsl"

#define K_VECTORS (SIZE(tile_k) / 4u)
#define N_VECTORS (SIZE(tile_n) / 4u)
#define INVOCATION_ROWS (SIZE(tile_m) / BLOCK)
#define INVOCATION_COLUMNS (SIZE(tile_n) / BLOCK)

shared value4 a_tile[FIXED(tile_m) * FIXED(tile_k) / 4u];
shared value4 b_tile[FIXED(tile_k) * FIXED(tile_n) / 4u];

// Four neighbours in a row of each operand. Past the slice's end they are zero, in both operands
// so that no NaN gets in. Past the last row or column they are anything.
#ifdef A_VECTORS
VECTOR_INPUT(0, a, value4)
value4 a_vector(Slice slice, uint row, uint k) {
  value4 terms = load_a(slice.a + min(row, push.m - 1u) * push.k + min(k, slice.end_k - 4u) >> 2);
  return k < slice.end_k ? terms : value4(0);
}
#else
value4 a_vector(Slice slice, uint row, uint k) {
  uvec4 ks = k + uvec4(0u, 1u, 2u, 3u);
  uvec4 at = min(ks, slice.end_k - 1u);
  row = min(row, push.m - 1u);
  value4 terms = value4(a_at(slice, row, at.x), a_at(slice, row, at.y), a_at(slice, row, at.z), a_at(slice, row, at.w));
  return mix(value4(0), terms, equal(ks, at));
}
#endif

#ifdef B_VECTORS
VECTOR_INPUT(1, b, value4)
value4 b_vector(Slice slice, uint k, uint column) {
  value4 terms = load_b(slice.b + min(k, slice.end_k - 1u) * push.n + min(column, push.n - 4u) >> 2);
  return k < slice.end_k ? terms : value4(0);
}
#else
value4 b_vector(Slice slice, uint k, uint column) {
  uvec4 at = min(column + uvec4(0u, 1u, 2u, 3u), push.n - 1u);
  uint row = min(k, slice.end_k - 1u);
  value4 terms = value4(b_at(slice, row, at.x), b_at(slice, row, at.y), b_at(slice, row, at.z), b_at(slice, row, at.w));
  return k < slice.end_k ? terms : value4(0);
}
#endif

void load_tiles(Slice slice, uint first_row, uint first_column, uint first_k) {
  uint a_count = SIZE(tile_m) * K_VECTORS;
  for (uint step = 0u; step < a_count; step += WORKGROUP_SIZE) {
    uint i = min(step + gl_LocalInvocationID.x, a_count - 1u);
    value4 terms = a_vector(slice, first_row + i / K_VECTORS, first_k + 4u * (i % K_VECTORS));
    if (a_count % WORKGROUP_SIZE == 0u || i == step + gl_LocalInvocationID.x) a_tile[i] = terms;
  }
  uint b_count = SIZE(tile_k) * N_VECTORS;
  for (uint step = 0u; step < b_count; step += WORKGROUP_SIZE) {
    uint i = min(step + gl_LocalInvocationID.x, b_count - 1u);
    value4 terms = b_vector(slice, first_k + i / N_VECTORS, first_column + 4u * (i % N_VECTORS));
    if (b_count % WORKGROUP_SIZE == 0u || i == step + gl_LocalInvocationID.x) b_tile[i] = terms;
  }
}

void main() {
  uint column_tiles = ceil_div(push.n, SIZE(tile_n));
  uint row_tiles = ceil_div(push.m, SIZE(tile_m));
  uint line = workgroup_index() / column_tiles;
  uint first_column = workgroup_index() % column_tiles * SIZE(tile_n);
  uint first_row = line % row_tiles * SIZE(tile_m);
  Slice slice = slice_of(line / row_tiles);
  if (is_past_last(line / row_tiles, slice)) return;
  uint own_row = gl_LocalInvocationID.x / INVOCATION_COLUMNS;
  uint own_vector = gl_LocalInvocationID.x % INVOCATION_COLUMNS;

  const uint VECTORS = BLOCK / 4u;
  value4 sums[BLOCK * VECTORS];
  [[unroll]] for (uint i = 0u; i < BLOCK * VECTORS; ++i) sums[i] = value4(0);

  for (uint first_k = slice.first_k; first_k < slice.end_k; first_k += SIZE(tile_k)) {
    load_tiles(slice, first_row, first_column, first_k);
    barrier();
    for (uint k = 0u; k < K_VECTORS; ++k) {
      value4 b[4u * VECTORS];
      [[unroll]] for (uint i = 0u; i < 4u * VECTORS; ++i) {
        b[i] = b_tile[(4u * k + i % 4u) * N_VECTORS + own_vector + i / 4u * INVOCATION_COLUMNS];
      }
      [[unroll]] for (uint i = 0u; i < BLOCK * VECTORS; ++i) {
        value4 a = a_tile[(own_row + i / VECTORS * INVOCATION_ROWS) * K_VECTORS + k];
        uint v = i % VECTORS * 4u;
        sums[i] = sums[i] + a.x * b[v] + a.y * b[v + 1u] + a.z * b[v + 2u] + a.w * b[v + 3u];
      }
    }
    barrier();
  }

  [[unroll]] for (uint i = 0u; i < BLOCK * VECTORS; ++i) {
    uint row = first_row + own_row + i / VECTORS * INVOCATION_ROWS;
    uint column = first_column + 4u * (own_vector + i % VECTORS * INVOCATION_COLUMNS);
    [[unroll]] for (uint lane = 0u; lane < 4u; ++lane) {
      if (row < push.m && column + lane < push.n) emit(slice, row, column + lane, sums[i][lane]);
    }
  }
}
