// A tiled matmul of halves on the device's matrix units, with f32 sums. A subgroup takes BLOCK_M ×
// BLOCK_N results, as cooperative matrices of SIDE × SIDE. The next tiles wait in registers.
#version 450
#pragma use_vulkan_memory_model
#define MORE_SIZES(X) X(1, tile_m) X(2, tile_n) X(3, tile_k)
#include "include/matrices.glsl"
#include "include/tensors.glsl"
#include "matmul/tiles.glsl"
#include "matmul/octets.glsl"

#define A_WIDTH (SIZE(tile_k) / 8u)
#include "matmul/tile_shares.glsl"

// Two rows that are stored together lie four apart, in different banks.
uint line_of(uint load) {
  bool repeats = WORKGROUP_SIZE % (8u * A_WIDTH) == 0u;
  uint line = (repeats ? gl_LocalInvocationID.x : OWN_INDEX(load)) / A_WIDTH;
  return (line & ~7u | line >> 1 & 3u | (line & 1u) << 2) + (repeats ? load * WORKGROUP_SIZE / A_WIDTH : 0u);
}

#define A_TERM(load) (8u * COLUMN_OF(load, A_WIDTH))

// A spare vector in each row spreads a matrix's rows over the banks.
const uint A_PITCH = A_WIDTH + 1u;
const uint B_START = SIZE(tile_m) * A_PITCH;
#ifdef B_BY_COLUMNS
const uint B_PITCH = A_PITCH;
const uint TILES_SIZE = B_START + SIZE(tile_n) * B_PITCH;
#define B_LAYOUT BY_COLUMNS
#define B_TERM(load) A_TERM(load)
#define B_COLUMN(load) line_of(load)
#define B_PLACE(k, column) (B_START + (column) * B_PITCH + (k) / 8u)
#else
const uint B_WIDTH = SIZE(tile_n) / 8u;
const uint B_PITCH = B_WIDTH + 1u;
const uint TILES_SIZE = B_START + SIZE(tile_k) * B_PITCH;
#define B_LAYOUT BY_ROWS
#define B_TERM(load) ROW_OF(load, B_WIDTH)
#define B_COLUMN(load) (8u * COLUMN_OF(load, B_WIDTH))
#define B_PLACE(k, column) (B_START + (k) * B_PITCH + (column) / 8u)
#endif
const uint SUMS_VECTORS = SIDE * SIDE / 4u;
const uint DOWN = BLOCK_M / SIDE;
const uint ACROSS = BLOCK_N / SIDE;

// Both tiles, and in the end one matrix of sums for each subgroup.
shared uvec4 tiles[max(TILES_SIZE, WORKGROUP_SIZE / SUBGROUP_SIZE * SUMS_VECTORS)];
uvec4 next_a[A_LOADS];
uvec4 next_b[B_LOADS];

void fetch(Tile tile, uint k) {
  FOR_OWN_A(load) next_a[load] = a_octet(tile.slice, tile.row + line_of(load), k + A_TERM(load));
  FOR_OWN_B(load) next_b[load] = b_octet(tile.slice, k + B_TERM(load), tile.column + B_COLUMN(load));
}

void stash(Slice slice, uint k) {
  FOR_OWN_A(load) tiles[line_of(load) * A_PITCH + A_TERM(load) / 8u] = trim(slice, k + A_TERM(load), next_a[load]);
  FOR_OWN_B(load) tiles[B_PLACE(B_TERM(load), B_COLUMN(load))] = trim(slice, k + B_TERM(load), next_b[load]);
}

// Which invocation holds which sum is not defined, so they pass through shared memory.
void emit_matrix(Slice slice, uint first_row, uint first_column, Sums sums) {
  uint own = gl_SubgroupID * SUMS_VECTORS;
  coopMatStore(sums, tiles, own, SIDE / 4u, BY_ROWS);
  subgroupBarrier();
#ifdef RESULT_VECTORS
  [[unroll]] for (uint first = 0u; first < SUMS_VECTORS; first += SUBGROUP_SIZE) {
    uint i = first + gl_SubgroupInvocationID;
    if (i < SUMS_VECTORS) {
      emit_vector(slice, first_row + 4u * i / SIDE, first_column + 4u * i % SIDE, uintBitsToFloat(tiles[own + i]));
    }
  }
#else
  // Neighbouring invocations store neighbouring elements.
  [[unroll]] for (uint first = 0u; first < SIDE * SIDE; first += SUBGROUP_SIZE) {
    uint i = first + gl_SubgroupInvocationID;
    uint row = first_row + i / SIDE;
    uint column = first_column + i % SIDE;
    if (i < SIDE * SIDE && row < push.m && column < push.n) emit(slice, row, column, uintBitsToFloat(tiles[own + i / 4u][i % 4u]));
  }
#endif
  subgroupBarrier();
}

#define OWN_ROW (gl_SubgroupID / (SIZE(tile_n) / BLOCK_N) * BLOCK_M)
#define OWN_COLUMN (gl_SubgroupID % (SIZE(tile_n) / BLOCK_N) * BLOCK_N)
Sums sums[DOWN * ACROSS];

void add_terms(uint k) {
  Left a[DOWN];
  [[unroll]] for (uint i = 0u; i < DOWN; ++i) coopMatLoad(a[i], tiles, (OWN_ROW + SIDE * i) * A_PITCH + k / 8u, A_PITCH, BY_ROWS);
  [[unroll]] for (uint j = 0u; j < ACROSS; ++j) {
    Right b;
    coopMatLoad(b, tiles, B_PLACE(k, OWN_COLUMN + SIDE * j), B_PITCH, B_LAYOUT);
    [[unroll]] for (uint i = 0u; i < DOWN; ++i) sums[i * ACROSS + j] = coopMatMulAdd(a[i], b, sums[i * ACROSS + j]);
  }
}

void main() {
  Tile tile = own_tile();
  if (tile.is_spare) return;
  [[unroll]] for (uint i = 0u; i < DOWN * ACROSS; ++i) sums[i] = Sums(0.0);

  if (tile.slice.first_k < tile.slice.end_k) fetch(tile, tile.slice.first_k);
  for (uint first_k = tile.slice.first_k; first_k < tile.slice.end_k; first_k += SIZE(tile_k)) {
    barrier();
    stash(tile.slice, first_k);
    barrier();
    fetch(tile, first_k + step_after(tile.slice, first_k));
    [[unroll]] for (uint k = 0u; k < SIZE(tile_k); k += SIDE) add_terms(k);
  }

  barrier();
  [[unroll]] for (uint i = 0u; i < DOWN * ACROSS; ++i) {
    emit_matrix(tile.slice, tile.row + OWN_ROW + i / ACROSS * SIDE, tile.column + OWN_COLUMN + i % ACROSS * SIDE, sums[i]);
  }
}
