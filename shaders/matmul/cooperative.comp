// A tiled matmul of halves on the device's matrix units, with f32 sums. A subgroup takes BLOCK_M ×
// BLOCK_N results, as cooperative matrices of SIDE × SIDE. The next tiles wait in registers.
#version 450
#pragma use_vulkan_memory_model
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#ifdef GL_KHR_cooperative_matrix
#extension GL_KHR_cooperative_matrix : require
#else
#extension GL_NV_cooperative_matrix : require
#endif
#define MORE_SIZES(X) X(1, tile_m) X(2, tile_n) X(3, tile_k)
#include "include/tensors.glsl"
#include "matmul/tiles.glsl"
#include "matmul/octets.glsl"

#define A_WIDTH (SIZE(tile_k) / 8u)
#define B_WIDTH (SIZE(tile_n) / 8u)
#include "matmul/tile_shares.glsl"

#ifdef GL_KHR_cooperative_matrix
#define Left coopmat<float16_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseB>
#define Sums coopmat<float, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator>
#define BY_ROWS gl_CooperativeMatrixLayoutRowMajor
#else
// An old compiler has only NVIDIA's dialect, which kernels/shader/matrices.hpp turns into the standard.
#define coopMatLoad coopMatLoadNV
#define coopMatStore coopMatStoreNV
#define coopMatMulAdd coopMatMulAddNV
#define BY_ROWS false
// Only there to give the two factors different types.
layout(constant_id = 0) const uint right_side = SIDE;
#define Left fcoopmatNV<16, gl_ScopeSubgroup, SIDE, SIDE>
#define Right fcoopmatNV<16, gl_ScopeSubgroup, right_side, SIDE>
#define Sums fcoopmatNV<32, gl_ScopeSubgroup, SIDE, SIDE>
#endif

// A spare vector in each row spreads a matrix's rows over the banks.
const uint A_PITCH = A_WIDTH + 1u;
const uint B_PITCH = B_WIDTH + 1u;
const uint B_START = SIZE(tile_m) * A_PITCH;
const uint SUMS_VECTORS = SIDE * SIDE / 4u;
const uint DOWN = BLOCK_M / SIDE;
const uint ACROSS = BLOCK_N / SIDE;

// Both tiles, and in the end one matrix of sums for each subgroup.
shared uvec4 tiles[max(B_START + SIZE(tile_k) * B_PITCH, WORKGROUP_SIZE / SUBGROUP_SIZE * SUMS_VECTORS)];
uvec4 next_a[A_LOADS];
uvec4 next_b[B_LOADS];

// Two rows that are stored together lie four apart, in different banks.
uint a_row(uint i) {
  uint row = i / A_WIDTH;
  return row & ~7u | row >> 1 & 3u | (row & 1u) << 2;
}

void fetch(Tile tile, uint k) {
  FOR_OWN_A(load, i) next_a[load] = a_octet(tile.slice, tile.row + a_row(i), k + 8u * (i % A_WIDTH));
  FOR_OWN_B(load, i) next_b[load] = b_octet(tile.slice, k + i / B_WIDTH, tile.column + 8u * (i % B_WIDTH));
}

void stash(Slice slice, uint k) {
  FOR_OWN_A(load, i) tiles[a_row(i) * A_PITCH + i % A_WIDTH] = trim(slice, k + 8u * (i % A_WIDTH), next_a[load]);
  FOR_OWN_B(load, i) tiles[B_START + i / B_WIDTH * B_PITCH + i % B_WIDTH] = trim(slice, k + i / B_WIDTH, next_b[load]);
}

// Which invocation holds which sum is not defined, so they pass through shared memory.
void emit_matrix(Slice slice, uint first_row, uint first_column, Sums sums) {
  uint own = gl_SubgroupID * SUMS_VECTORS;
  coopMatStore(sums, tiles, own, SIDE / 4u, BY_ROWS);
  subgroupBarrier();
  [[unroll]] for (uint first = 0u; first < SIDE * SIDE; first += SUBGROUP_SIZE) {
    uint i = first + gl_SubgroupInvocationID;
    uint row = first_row + i / SIDE;
    uint column = first_column + i % SIDE;
    if (i < SIDE * SIDE && row < push.m && column < push.n) {
      emit(slice, row, column, uintBitsToFloat(tiles[own + i / 4u][i % 4u]));
    }
  }
  subgroupBarrier();
}

void main() {
  Tile tile = own_tile();
  if (tile.is_spare) return;
  uint own_row = gl_SubgroupID / (SIZE(tile_n) / BLOCK_N) * BLOCK_M;
  uint own_column = gl_SubgroupID % (SIZE(tile_n) / BLOCK_N) * BLOCK_N;
  Sums sums[DOWN * ACROSS];
  [[unroll]] for (uint i = 0u; i < DOWN * ACROSS; ++i) sums[i] = Sums(0.0);

  if (tile.slice.first_k < tile.slice.end_k) fetch(tile, tile.slice.first_k);
  for (uint first_k = tile.slice.first_k; first_k < tile.slice.end_k; first_k += SIZE(tile_k)) {
    barrier();
    stash(tile.slice, first_k);
    barrier();
    fetch(tile, first_k + SIZE(tile_k));
    [[unroll]] for (uint k = 0u; k < SIZE(tile_k); k += SIDE) {
      Left a[DOWN];
      [[unroll]] for (uint i = 0u; i < DOWN; ++i) {
        coopMatLoad(a[i], tiles, (own_row + SIDE * i) * A_PITCH + k / 8u, A_PITCH, BY_ROWS);
      }
      [[unroll]] for (uint j = 0u; j < ACROSS; ++j) {
        Right b;
        coopMatLoad(b, tiles, B_START + k * B_PITCH + (own_column + SIDE * j) / 8u, B_PITCH, BY_ROWS);
        [[unroll]] for (uint i = 0u; i < DOWN; ++i) {
          sums[i * ACROSS + j] = coopMatMulAdd(a[i], b, sums[i * ACROSS + j]);
        }
      }
    }
  }

  barrier();
  [[unroll]] for (uint i = 0u; i < DOWN * ACROSS; ++i) {
    emit_matrix(tile.slice, tile.row + own_row + i / ACROSS * SIDE, tile.column + own_column + i % ACROSS * SIDE, sums[i]);
  }
}
