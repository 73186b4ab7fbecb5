// A matmul through shared memory. A workgroup takes tile_m × tile_n results, tile_k terms at a time,
// and each invocation BLOCK × BLOCK of them. Its rows and vectors of columns are interleaved with
// its neighbours', so that they read different banks.
#version 450
#define MORE_SIZES(X) X(1, tile_m) X(2, tile_n) X(3, tile_k)
#include "include/tensors.glsl"
#include "matmul/tiles.glsl"
#include "matmul/vectors.glsl"

#define K_VECTORS (SIZE(tile_k) / 4u)
#define N_VECTORS (SIZE(tile_n) / 4u)
#define INVOCATION_ROWS (SIZE(tile_m) / BLOCK)
#define INVOCATION_COLUMNS (SIZE(tile_n) / BLOCK)

shared value4 a_tile[FIXED(tile_m) * FIXED(tile_k) / 4u];
shared value4 b_tile[FIXED(tile_k) * FIXED(tile_n) / 4u];

void load_tiles(Tile tile, uint first_k) {
  uint a_count = SIZE(tile_m) * K_VECTORS;
  for (uint step = 0u; step < a_count; step += WORKGROUP_SIZE) {
    uint i = min(step + gl_LocalInvocationID.x, a_count - 1u);
    uint k = first_k + 4u * (i % K_VECTORS);
    value4 terms = trim_a(tile.slice, k, a_vector(tile.slice, tile.row + i / K_VECTORS, k));
    if (a_count % WORKGROUP_SIZE == 0u || i == step + gl_LocalInvocationID.x) a_tile[i] = terms;
  }
  uint b_count = SIZE(tile_k) * N_VECTORS;
  for (uint step = 0u; step < b_count; step += WORKGROUP_SIZE) {
    uint i = min(step + gl_LocalInvocationID.x, b_count - 1u);
    uint k = first_k + i / N_VECTORS;
    value4 terms = trim_b(tile.slice, k, b_vector(tile.slice, k, tile.column + 4u * (i % N_VECTORS)));
    if (b_count % WORKGROUP_SIZE == 0u || i == step + gl_LocalInvocationID.x) b_tile[i] = terms;
  }
}

void main() {
  Tile tile = own_tile();
  if (tile.is_spare) return;
  uint own_row = gl_LocalInvocationID.x / INVOCATION_COLUMNS;
  uint own_vector = gl_LocalInvocationID.x % INVOCATION_COLUMNS;

  const uint VECTORS = BLOCK / 4u;
  value4 sums[BLOCK * VECTORS];
  [[unroll]] for (uint i = 0u; i < BLOCK * VECTORS; ++i) sums[i] = value4(0);

  for (uint first_k = tile.slice.first_k; first_k < tile.slice.end_k; first_k += SIZE(tile_k)) {
    load_tiles(tile, first_k);
    barrier();
    for (uint k = 0u; k < K_VECTORS; ++k) {
      value4 b[4u * VECTORS];
      [[unroll]] for (uint i = 0u; i < 4u * VECTORS; ++i) {
        b[i] = b_tile[(4u * k + i % 4u) * N_VECTORS + own_vector + i / 4u * INVOCATION_COLUMNS];
      }
      [[unroll]] for (uint i = 0u; i < BLOCK * VECTORS; ++i) {
        value4 a = a_tile[(own_row + i / VECTORS * INVOCATION_ROWS) * K_VECTORS + k];
        [[unroll]] for (uint j = 0u; j < 4u; ++j) sums[i] = multiply_add(value4(a[j]), b[i % VECTORS * 4u + j], sums[i]);
      }
    }
    barrier();
  }

  [[unroll]] for (uint i = 0u; i < BLOCK * VECTORS; ++i) {
    uint row = tile.row + own_row + i / VECTORS * INVOCATION_ROWS;
    emit_vector(tile.slice, row, tile.column + 4u * (own_vector + i % VECTORS * INVOCATION_COLUMNS), sums[i]);
  }
}
