// A tiled matmul that loads the next tiles into registers while it multiplies the last ones. An
// invocation sums BLOCK_M × BLOCK_N outer products, so a's tile is stored transposed. Its vectors of
// rows and columns are interleaved with its neighbours', so that they read different banks.
#version 450
#define MORE_SIZES(X) X(1, tile_m) X(2, tile_n) X(3, tile_k)
#include "include/tensors.glsl"
#include "matmul/tiles.glsl"
#include "matmul/vectors.glsl"

#define A_WIDTH (SIZE(tile_k) / 4u)
#define B_WIDTH (SIZE(tile_n) / 4u)
#include "matmul/tile_shares.glsl"

// The spare vector spreads the transposing stores over the banks.
const uint A_PITCH = SIZE(tile_m) / 4u + 1u;
#ifdef B_BY_COLUMNS
const uint B_PITCH = B_WIDTH + 1u;
#else
const uint B_PITCH = B_WIDTH;
#endif
const uint INVOCATION_ROWS = SIZE(tile_m) / BLOCK_M;
const uint INVOCATION_COLUMNS = SIZE(tile_n) / BLOCK_N;
const uint VECTORS = BLOCK_N / 4u;

shared value4 a_tile[SIZE(tile_k) * A_PITCH];
shared value4 b_tile[SIZE(tile_k) * B_PITCH];
value4 next_a[A_LOADS];
value4 next_b[B_LOADS];

void fetch(Tile tile, uint k) {
  FOR_OWN_A(load) next_a[load] = a_vector(tile.slice, tile.row + ROW_OF(load, A_WIDTH), k + 4u * COLUMN_OF(load, A_WIDTH));
#ifdef B_BY_COLUMNS
  FOR_OWN_B(load) next_b[load] = b_vector(tile.slice, k + 4u * COLUMN_OF(load, A_WIDTH), tile.column + ROW_OF(load, A_WIDTH));
#else
  FOR_OWN_B(load) next_b[load] = b_vector(tile.slice, k + ROW_OF(load, B_WIDTH), tile.column + 4u * COLUMN_OF(load, B_WIDTH));
#endif
}

// The vector and the lane that a load's row or column has in a transposed tile.
uvec2 line_of(uint load) {
  bool repeats = WORKGROUP_SIZE % (4u * A_WIDTH) == 0u;
  uint line = (repeats ? gl_LocalInvocationID.x : OWN_INDEX(load)) / A_WIDTH;
  return uvec2(line / 4u + (repeats ? load * WORKGROUP_SIZE / A_WIDTH / 4u : 0u), line % 4u);
}

#define STASH_TRANSPOSED(tile, pitch, terms)                                                                 \
  [[unroll]] for (uint lane = 0u; lane < 4u; ++lane) {                                                       \
    tile[(4u * COLUMN_OF(load, A_WIDTH) + lane) * pitch + line_of(load).x][line_of(load).y] = terms[lane]; \
  }

void stash(Slice slice, uint k) {
  FOR_OWN_A(load) {
    value4 terms = trim_a(slice, k + 4u * COLUMN_OF(load, A_WIDTH), next_a[load]);
    STASH_TRANSPOSED(a_tile, A_PITCH, terms)
  }
  FOR_OWN_B(load) {
#ifdef B_BY_COLUMNS
    value4 terms = trim_b(slice, k + 4u * COLUMN_OF(load, A_WIDTH), next_b[load]);
    STASH_TRANSPOSED(b_tile, B_PITCH, terms)
#else
    b_tile[OWN_INDEX(load)] = trim_b(slice, k + ROW_OF(load, B_WIDTH), next_b[load]);
#endif
  }
}

#define OWN_ROW (gl_LocalInvocationID.x / INVOCATION_COLUMNS)
#define OWN_COLUMN (gl_LocalInvocationID.x % INVOCATION_COLUMNS)
value4 sums[BLOCK_M * VECTORS];
value4 a[BLOCK_M / 4u];
value4 b[VECTORS];

void read_term(uint k) {
  [[unroll]] for (uint i = 0u; i < BLOCK_M / 4u; ++i) a[i] = a_tile[k * A_PITCH + OWN_ROW + i * INVOCATION_ROWS];
  [[unroll]] for (uint i = 0u; i < VECTORS; ++i) b[i] = b_tile[k * B_PITCH + OWN_COLUMN + i * INVOCATION_COLUMNS];
}

// Back and forth, so that each product shares an operand with the one before.
void add_term() {
  [[unroll]] for (uint i = 0u; i < BLOCK_M * VECTORS; ++i) {
    uint row = i / VECTORS;
    uint vector = row % 2u == 0u ? i % VECTORS : VECTORS - 1u - i % VECTORS;
    sums[row * VECTORS + vector] = multiply_add(value4(a[row / 4u][row % 4u]), b[vector], sums[row * VECTORS + vector]);
  }
}

void main() {
  Tile tile = own_tile();
  if (tile.is_spare) return;
  [[unroll]] for (uint i = 0u; i < BLOCK_M * VECTORS; ++i) sums[i] = value4(0);

  if (tile.slice.first_k < tile.slice.end_k) fetch(tile, tile.slice.first_k);
  // Each tile's last term waits in registers, and is added between the barriers of the next.
  [[unroll]] for (uint i = 0u; i < BLOCK_M / 4u; ++i) a[i] = value4(0);
  [[unroll]] for (uint i = 0u; i < VECTORS; ++i) b[i] = value4(0);
  for (uint first_k = tile.slice.first_k; first_k < tile.slice.end_k; first_k += SIZE(tile_k)) {
    barrier();
    stash(tile.slice, first_k);
    add_term();
    barrier();
    fetch(tile, first_k + step_after(tile.slice, first_k));
    [[unroll]] for (uint k = 0u; k < SIZE(tile_k); ++k) {
      read_term(k);
      if (k + 1u < SIZE(tile_k)) add_term();
    }
  }
  add_term();

  [[unroll]] for (uint i = 0u; i < BLOCK_M * VECTORS; ++i) {
    uint row = tile.row + 4u * (OWN_ROW + i / VECTORS / 4u * INVOCATION_ROWS) + i / VECTORS % 4u;
    emit_vector(tile.slice, row, tile.column + 4u * (OWN_COLUMN + i % VECTORS * INVOCATION_COLUMNS), sums[i]);
  }
}
