// Attention of halves on the device's matrix units, with f32 sums. A subgroup takes DOWN matrices of
// queries. ACROSS matrices of keys are in shared memory at a time, and the next wait in registers.
//
// Which invocation holds which element is not defined, so all that goes by rows is a detour through
// shared memory. Without a mask it is rare: weights are measured from an earlier maximum until one
// grows too large, and a product with ones adds them up.
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_shader_subgroup_vote : require
#include "include/matrices.glsl"
#include "attention/tiles.glsl"

// Eight halves of a row, with zeros past its end.
#define VECTOR_OCTETS(slot, name, width)                                                 \
  layout(binding = slot) restrict readonly buffer name##_block { uvec4 name##_data[]; }; \
  uvec4 name##_octet(uint row, uint octet) {                                             \
    return width % SIDE == 0u || octet < width / 8u ? name##_data[row * (width / 8u) + octet] : uvec4(0u); \
  }
#define SCALAR_OCTETS(slot, name, width)                                                 \
  SCALAR_INPUT(slot, name, float)                                                        \
  float name##_at(uint row, uint column) { return column < width ? load_##name(row * width + column) : 0.0; } \
  uvec4 name##_octet(uint row, uint octet) {                                             \
    uvec4 pairs;                                                                         \
    [[unroll]] for (uint i = 0u; i < 4u; ++i) {                                          \
      pairs[i] = packFloat2x16(f16vec2(name##_at(row, 8u * octet + 2u * i), name##_at(row, 8u * octet + 2u * i + 1u))); \
    }                                                                                    \
    return pairs;                                                                        \
  }

#if GIVEN_DIM % 8 == 0
VECTOR_OCTETS(0, q, DIM)
VECTOR_OCTETS(1, k, DIM)
#else
SCALAR_OCTETS(0, q, DIM)
SCALAR_OCTETS(1, k, DIM)
#endif
#if GIVEN_V_DIM % 8 == 0
VECTOR_OCTETS(2, v, V_DIM)
#else
SCALAR_OCTETS(2, v, V_DIM)
#endif

const uint SUBGROUPS = WORKGROUP_SIZE / SUBGROUP_SIZE;
const uint OCTETS = SIDE / 8u;  // in a matrix's row
const uint DEPTH = (DIM + SIDE - 1u) / SIDE;
const uint V_ACROSS = (V_DIM + SIDE - 1u) / SIDE;
const uint K_WIDTH = DEPTH * OCTETS;
const uint V_WIDTH = V_ACROSS * OCTETS;
// An odd number of vectors in each row spreads a matrix's rows over the banks.
const uint K_PITCH = K_WIDTH | 1u;
const uint V_PITCH = V_WIDTH | 1u;
const uint SCORES_PITCH = SIDE / 4u + 1u;
const uint SCRATCH = SIDE * SCORES_PITCH;
const uint TILE_KEYS = ACROSS * SIDE;
const float LOG2_E = 1.44269504;
// Sums of such weights are far from half's overflow.
const float LARGEST_WEIGHT = 256.0;

shared uvec4 k_tile[TILE_KEYS * K_PITCH];
shared uvec4 v_tile[TILE_KEYS * V_PITCH];
shared uvec4 scratch[SUBGROUPS * SCRATCH];
// For each row, what its scores are measured from, in powers of two, and what its sums last shrank by.
shared float bases[SUBGROUPS * DOWN * SIDE];
shared float factors[SUBGROUPS * SIDE];

#define FOR(i, count) [[unroll]] for (uint i = 0u; i < count; ++i)
#define FOR_ELEMENTS(at, matrix) [[unroll]] for (int at = 0; at < matrix.length(); ++at)
#define FOR_SHARE(load, i, count, own, sharers)                                                         \
  [[unroll]] for (uint load = 0u, i = own; load < (count + sharers - 1u) / sharers; ++load, i += sharers) \
    if ((count) % sharers == 0u || i < count)
#define FOR_OWN(load, i, width) FOR_SHARE(load, i, TILE_KEYS * width, gl_LocalInvocationID.x, WORKGROUP_SIZE)
// As in matmul/tile_shares.glsl.
#define KEY_OF(width) (WORKGROUP_SIZE % width == 0u ? load * (WORKGROUP_SIZE / width) + gl_LocalInvocationID.x / width : i / width)
#define OCTET_OF(width) ((WORKGROUP_SIZE % width == 0u ? gl_LocalInvocationID.x : i) % width)
#define FOR_LANES(i, count) FOR_SHARE(turn, i, count, gl_SubgroupInvocationID, SUBGROUP_SIZE)
#define OWN_SCRATCH (gl_SubgroupID * SCRATCH)
#define FIRST_ROW(i) ((gl_SubgroupID * DOWN + (i)) * SIDE)

uvec4 next_k[(TILE_KEYS * K_WIDTH - 1u) / WORKGROUP_SIZE + 1u];
uvec4 next_v[(TILE_KEYS * V_WIDTH - 1u) / WORKGROUP_SIZE + 1u];
Left queries[DOWN * DEPTH];
Sums totals[DOWN];
Sums sums[DOWN * V_ACROSS];
bool lie_alike;

void fetch(Tile tile, uint first_key) {
#define KEY_ROW(key) tile.group_start + min(first_key + key, tile.end_key - 1u)
  FOR_OWN(load, i, K_WIDTH) next_k[load] = k_octet(KEY_ROW(KEY_OF(K_WIDTH)), OCTET_OF(K_WIDTH));
  FOR_OWN(load, i, V_WIDTH) next_v[load] = v_octet(KEY_ROW(KEY_OF(V_WIDTH)), OCTET_OF(V_WIDTH));
}

void stash() {
  FOR_OWN(load, i, K_WIDTH) k_tile[KEY_OF(K_WIDTH) * K_PITCH + OCTET_OF(K_WIDTH)] = next_k[load];
  FOR_OWN(load, i, V_WIDTH) v_tile[KEY_OF(V_WIDTH) * V_PITCH + OCTET_OF(V_WIDTH)] = next_v[load];
}

// Whether each invocation holds the same elements of a sum as of a left factor.
bool do_layouts_agree() {
  FOR_LANES(at, SIDE * OCTETS) scratch[OWN_SCRATCH + at] = (8u * at + uvec4(0u, 2u, 4u, 6u)) * 0x10001u + 0x3c013c00u;
  subgroupBarrier();
  Left left;
  HalfSums sum;
  coopMatLoad(left, scratch, OWN_SCRATCH, OCTETS, BY_ROWS);
  coopMatLoad(sum, scratch, OWN_SCRATCH, OCTETS, BY_ROWS);
  subgroupBarrier();
  bool agree = left.length() == sum.length();
  FOR_ELEMENTS(at, left) agree = agree && left[at] == sum[min(at, sum.length() - 1)];
  return subgroupAll(agree);
}

void open_rows(Tile tile) {
  lie_alike = (X & 1) != 0 || do_layouts_agree();
  FOR(i, DOWN) {
    FOR(d, DEPTH) {
      FOR_LANES(at, SIDE * OCTETS) {
        uint row = tile.first_row + min(FIRST_ROW(i) + at / OCTETS, tile.rows - 1u);
        scratch[OWN_SCRATCH + at] = q_octet(row, d * OCTETS + at % OCTETS);
      }
      subgroupBarrier();
      coopMatLoad(queries[i * DEPTH + d], scratch, OWN_SCRATCH, OCTETS, BY_ROWS);
      subgroupBarrier();
    }
    FOR_LANES(row, SIDE) bases[FIRST_ROW(i) + row] = HIDDEN;
    totals[i] = Sums(0.0);
    FOR(d, V_ACROSS) sums[i * V_ACROSS + d] = Sums(0.0);
  }
}

// `key` counts within the tile.
Right keys_at(uint key, uint d) {
  Right keys;
  coopMatLoad(keys, k_tile, key * K_PITCH + d * OCTETS, K_PITCH, BY_COLUMNS);
  return keys;
}

Left copied(HalfSums weights) {
  Left left = Left(0.0hf);
  FOR_ELEMENTS(at, left) left[at] = weights[at];
  return left;
}

Left reloaded(HalfSums weights) {
  Left left;
  coopMatStore(weights, scratch, OWN_SCRATCH, OCTETS, BY_ROWS);
  subgroupBarrier();
  coopMatLoad(left, scratch, OWN_SCRATCH, OCTETS, BY_ROWS);
  subgroupBarrier();
  return left;
}

void add_values(uint key, Left weights[DOWN]) {
  FOR(i, DOWN) totals[i] = coopMatMulAdd(weights[i], Right(1.0hf), totals[i]);
  FOR(d, V_ACROSS) {
    Right values;
    coopMatLoad(values, v_tile, key * V_PITCH + d * OCTETS, V_PITCH, BY_ROWS);
    FOR(i, DOWN) sums[i * V_ACROSS + d] = coopMatMulAdd(weights[i], values, sums[i * V_ACROSS + d]);
  }
}

// For a tile whose keys are all seen. Does nothing and returns false unless the rows' bases still serve.
bool add_whole_tile() {
  HalfSums weights[ACROSS * DOWN];
  // A stride of 0 repeats one column.
  Sums base[DOWN];
  FOR(i, DOWN) coopMatLoad(base[i], bases, FIRST_ROW(i), 0u, BY_COLUMNS);
  float largest = 0.0;
  FOR(j, ACROSS) {
    Sums powers[DOWN];
    FOR(i, DOWN) powers[i] = Sums(0.0);
    FOR(d, DEPTH) {
      Right keys = keys_at(j * SIDE, d);
      FOR(i, DOWN) powers[i] = coopMatMulAdd(queries[i * DEPTH + d], keys, powers[i]);
    }
    FOR(i, DOWN) {
      FOR_ELEMENTS(at, powers[i]) {
        powers[i][at] = exp2(fma(powers[i][at], push.scale * LOG2_E, -base[i][at]));
        largest = max(largest, powers[i][at]);
      }
      weights[j * DOWN + i] = HalfSums(powers[i]);
    }
  }
  if (!subgroupAll(largest <= LARGEST_WEIGHT)) return false;
  Left left[ACROSS][DOWN];
  if (lie_alike) {
    FOR(j, ACROSS) FOR(i, DOWN) left[j][i] = copied(weights[j * DOWN + i]);
  } else {
    FOR(j, ACROSS) FOR(i, DOWN) left[j][i] = reloaded(weights[j * DOWN + i]);
  }
  FOR(j, ACROSS) add_values(j * SIDE, left[j]);
  return true;
}

// Turns a row of products in the scratch into exponents, below a new base.
void rebase_row(Tile tile, uint matrix, uint row, uint first_key) {
  uint start = OWN_SCRATCH + row * SCORES_PITCH;
  Row seen = row_at(tile.first_row + min(FIRST_ROW(matrix) + row, tile.rows - 1u));
  seen.visible = min(seen.visible, tile.end_key);
  float before = bases[FIRST_ROW(matrix) + row];
  float highest = before;
  vec4 powers[SIDE / 4u];
  FOR(quad, SIDE / 4u) FOR(i, 4u) {
    powers[quad][i] = score_of(seen, first_key + 4u * quad + i, uintBitsToFloat(scratch[start + quad][i])) * LOG2_E;
    highest = max(highest, powers[quad][i]);
  }
  FOR(quad, SIDE / 4u) scratch[start + quad] = floatBitsToUint(powers[quad] - base_of(highest));
  bases[FIRST_ROW(matrix) + row] = highest;
  factors[gl_SubgroupID * SIDE + row] = exp2(before - base_of(highest));
}

void add_by_rows(Tile tile, uint first_key, uint key) {
  Left weights[DOWN];
  FOR(i, DOWN) {
    Sums powers = Sums(0.0);
    FOR(d, DEPTH) powers = coopMatMulAdd(queries[i * DEPTH + d], keys_at(key, d), powers);
    coopMatStore(powers, scratch, OWN_SCRATCH, SCORES_PITCH, BY_ROWS);
    subgroupBarrier();
    FOR_LANES(row, SIDE) rebase_row(tile, i, row, first_key + key);
    subgroupBarrier();
    Sums factor;
    coopMatLoad(factor, factors, gl_SubgroupID * SIDE, 0u, BY_COLUMNS);
    coopMatLoad(powers, scratch, OWN_SCRATCH, SCORES_PITCH, BY_ROWS);
    subgroupBarrier();
    FOR_ELEMENTS(at, factor) {
      powers[at] = exp2(powers[at]);
      totals[i][at] *= factor[at];
      FOR(d, V_ACROSS) sums[i * V_ACROSS + d][at] *= factor[at];
    }
    weights[i] = reloaded(HalfSums(powers));
  }
  add_values(key, weights);
}

void close_rows(Tile tile) {
  const uint QUADS = SIDE / 4u;
  FOR(i, DOWN) {
    coopMatStore(totals[i], scratch, OWN_SCRATCH, QUADS, BY_ROWS);
    subgroupBarrier();
    FOR_LANES(row, SIDE) {
      emit_total(tile, FIRST_ROW(i) + row, bases[FIRST_ROW(i) + row] / LOG2_E, uintBitsToFloat(scratch[OWN_SCRATCH + row * QUADS].x));
    }
    FOR_ELEMENTS(at, totals[i]) totals[i][at] = reciprocal_of(totals[i][at]);
    FOR(d, V_ACROSS) {
      Sums results = sums[i * V_ACROSS + d];
      FOR_ELEMENTS(at, results) results[at] *= totals[i][at];
      subgroupBarrier();
      coopMatStore(results, scratch, OWN_SCRATCH, QUADS, BY_ROWS);
      subgroupBarrier();
      FOR_LANES(at, SIDE * QUADS) {
        emit(tile, FIRST_ROW(i) + at / QUADS, d * SIDE + at % QUADS * 4u, uintBitsToFloat(scratch[OWN_SCRATCH + at]));
      }
    }
    subgroupBarrier();
  }
}

void main() {
  Tile tile = tile_at(workgroup_index(), SUBGROUPS * DOWN * SIDE);
  if (tile.is_spare) return;
#ifdef MASK
  tile.open_keys = 0u;
#endif
  if (tile.first_key < tile.end_key) fetch(tile, tile.first_key);
  open_rows(tile);
  subgroupBarrier();
  for (uint first_key = tile.first_key; first_key < tile.end_key; first_key += TILE_KEYS) {
    barrier();
    stash();
    if ((X & 2) != 0 && first_key + TILE_KEYS < tile.end_key) fetch(tile, first_key + TILE_KEYS);
    barrier();
    if ((X & 2) == 0 && first_key + TILE_KEYS < tile.end_key) fetch(tile, first_key + TILE_KEYS);
    if (FIRST_ROW(0u) >= tile.rows) continue;
    if (first_key > tile.first_key && first_key + TILE_KEYS <= tile.open_keys && add_whole_tile()) continue;
    [[dont_unroll]] for (uint key = 0u; key < min(TILE_KEYS, tile.end_key - first_key); key += SIDE) {
      add_by_rows(tile, first_key, key);
    }
  }
  close_rows(tile);
}
