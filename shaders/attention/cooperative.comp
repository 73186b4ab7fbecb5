// Attention of halves on the device's matrix units, with f32 sums. A subgroup takes DOWN matrices of
// queries, and ACROSS of keys at a time. TILE_KEYS are in shared memory, and the next wait in registers.
//
// Which invocation holds which element is not defined, so all that goes by rows is a detour through
// shared memory. It is rare: weights are measured from an earlier maximum until one grows too large,
// and a product with ones adds them up.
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
const uint WEIGHTS_PITCH = ACROSS * OCTETS | 1u;
const uint SCORES_PITCH = ACROSS * SIDE / 4u + 1u;
const uint SCRATCH = max(SIDE * SCORES_PITCH, DOWN * SIDE * WEIGHTS_PITCH);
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
#define FOR_SHARE(load, i, count, own, sharers)                                                         \
  [[unroll]] for (uint load = 0u, i = own; load < (count + sharers - 1u) / sharers; ++load, i += sharers) \
    if ((count) % sharers == 0u || i < count)
#define FOR_OWN(load, i, width) FOR_SHARE(load, i, TILE_KEYS * width, gl_LocalInvocationID.x, WORKGROUP_SIZE)
#define FOR_LANES(i, count) FOR_SHARE(turn, i, count, gl_SubgroupInvocationID, SUBGROUP_SIZE)
#define OWN_SCRATCH (gl_SubgroupID * SCRATCH)
#define FIRST_ROW(i) ((gl_SubgroupID * DOWN + (i)) * SIDE)

uvec4 next_k[(TILE_KEYS * K_WIDTH - 1u) / WORKGROUP_SIZE + 1u];
uvec4 next_v[(TILE_KEYS * V_WIDTH - 1u) / WORKGROUP_SIZE + 1u];
Left queries[DOWN * DEPTH];
Sums base[DOWN];
Sums totals[DOWN];
Sums sums[DOWN * V_ACROSS];
Sums scores[DOWN * ACROSS];
HalfSums weights[DOWN * ACROSS];

void fetch(Tile tile, uint first_key) {
#define KEY_ROW(key) tile.group_start + min(first_key + key, tile.end_key - 1u)
  FOR_OWN(load, i, K_WIDTH) next_k[load] = k_octet(KEY_ROW(i / K_WIDTH), i % K_WIDTH);
  FOR_OWN(load, i, V_WIDTH) next_v[load] = v_octet(KEY_ROW(i / V_WIDTH), i % V_WIDTH);
}

void stash() {
  FOR_OWN(load, i, K_WIDTH) k_tile[i / K_WIDTH * K_PITCH + i % K_WIDTH] = next_k[load];
  FOR_OWN(load, i, V_WIDTH) v_tile[i / V_WIDTH * V_PITCH + i % V_WIDTH] = next_v[load];
}

void open_rows(Tile tile) {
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
    base[i] = Sums(HIDDEN);
    totals[i] = Sums(0.0);
    FOR(d, V_ACROSS) sums[i * V_ACROSS + d] = Sums(0.0);
  }
}

// `key` counts within the tile.
void multiply_keys(uint key) {
  FOR(i, DOWN * ACROSS) scores[i] = Sums(0.0);
  FOR(d, DEPTH) FOR(j, ACROSS) {
    Right keys;
    coopMatLoad(keys, k_tile, (key + j * SIDE) * K_PITCH + d * OCTETS, K_PITCH, BY_COLUMNS);
    FOR(i, DOWN) scores[i * ACROSS + j] = coopMatMulAdd(queries[i * DEPTH + d], keys, scores[i * ACROSS + j]);
  }
}

// Returns whether the rows' bases still serve.
bool weigh_quickly() {
  float largest = 0.0;
  FOR(i, DOWN * ACROSS) {
    Sums powers = scores[i];
    [[unroll]] for (int at = 0; at < powers.length(); ++at) {
      powers[at] = exp2(powers[at] * (push.scale * LOG2_E) - base[i / ACROSS][at]);
      largest = max(largest, powers[at]);
    }
    weights[i] = HalfSums(powers);
  }
  return subgroupAll(largest <= LARGEST_WEIGHT);
}

// Turns a row of products in the scratch into exponents, below a new base.
void rebase_row(Tile tile, uint matrix, uint row, uint first_key) {
  uint start = OWN_SCRATCH + row * SCORES_PITCH;
  Row seen = row_at(tile.first_row + min(FIRST_ROW(matrix) + row, tile.rows - 1u));
  seen.visible = min(seen.visible, tile.end_key);
  float before = bases[FIRST_ROW(matrix) + row];
  float highest = before;
  for (uint quad = 0u; quad < ACROSS * SIDE / 4u; ++quad) {
    vec4 powers = uintBitsToFloat(scratch[start + quad]);
    FOR(i, 4u) {
      powers[i] = score_of(seen, first_key + 4u * quad + i, powers[i]) * LOG2_E;
      highest = max(highest, powers[i]);
    }
    scratch[start + quad] = floatBitsToUint(powers);
  }
  for (uint quad = 0u; quad < ACROSS * SIDE / 4u; ++quad) {
    scratch[start + quad] = floatBitsToUint(uintBitsToFloat(scratch[start + quad]) - base_of(highest));
  }
  bases[FIRST_ROW(matrix) + row] = highest;
  factors[gl_SubgroupID * SIDE + row] = exp2(before - base_of(highest));
}

void weigh_by_rows(Tile tile, uint first_key) {
  FOR(i, DOWN) {
    FOR(j, ACROSS) coopMatStore(scores[i * ACROSS + j], scratch, OWN_SCRATCH + j * SIDE / 4u, SCORES_PITCH, BY_ROWS);
    subgroupBarrier();
    FOR_LANES(row, SIDE) rebase_row(tile, i, row, first_key);
    subgroupBarrier();
    FOR(j, ACROSS) {
      Sums powers;
      coopMatLoad(powers, scratch, OWN_SCRATCH + j * SIDE / 4u, SCORES_PITCH, BY_ROWS);
      [[unroll]] for (int at = 0; at < powers.length(); ++at) powers[at] = exp2(powers[at]);
      weights[i * ACROSS + j] = HalfSums(powers);
    }
    // A stride of 0 repeats one column.
    Sums factor;
    coopMatLoad(base[i], bases, FIRST_ROW(i), 0u, BY_COLUMNS);
    coopMatLoad(factor, factors, gl_SubgroupID * SIDE, 0u, BY_COLUMNS);
    subgroupBarrier();
    [[unroll]] for (int at = 0; at < factor.length(); ++at) {
      totals[i][at] *= factor[at];
      FOR(d, V_ACROSS) sums[i * V_ACROSS + d][at] *= factor[at];
    }
  }
}

void add_values(uint key) {
#define WEIGHTS_PLACE(i, j) OWN_SCRATCH + (i) * SIDE * WEIGHTS_PITCH + (j) * OCTETS
  FOR(i, DOWN) FOR(j, ACROSS) coopMatStore(weights[i * ACROSS + j], scratch, WEIGHTS_PLACE(i, j), WEIGHTS_PITCH, BY_ROWS);
  subgroupBarrier();
  FOR(j, ACROSS) {
    Left left[DOWN];
    FOR(i, DOWN) {
      coopMatLoad(left[i], scratch, WEIGHTS_PLACE(i, j), WEIGHTS_PITCH, BY_ROWS);
      totals[i] = coopMatMulAdd(left[i], Right(1.0hf), totals[i]);
    }
    FOR(d, V_ACROSS) {
      Right values;
      coopMatLoad(values, v_tile, (key + j * SIDE) * V_PITCH + d * OCTETS, V_PITCH, BY_ROWS);
      FOR(i, DOWN) sums[i * V_ACROSS + d] = coopMatMulAdd(left[i], values, sums[i * V_ACROSS + d]);
    }
  }
  subgroupBarrier();
}

void close_rows(Tile tile) {
  const uint QUADS = SIDE / 4u;
  FOR(i, DOWN) {
    coopMatStore(totals[i], scratch, OWN_SCRATCH, QUADS, BY_ROWS);
    subgroupBarrier();
    FOR_LANES(row, SIDE) {
      emit_total(tile, FIRST_ROW(i) + row, bases[FIRST_ROW(i) + row] / LOG2_E, uintBitsToFloat(scratch[OWN_SCRATCH + row * QUADS].x));
    }
    [[unroll]] for (int at = 0; at < totals[i].length(); ++at) totals[i][at] = reciprocal_of(totals[i][at]);
    FOR(d, V_ACROSS) {
      Sums results = sums[i * V_ACROSS + d];
      [[unroll]] for (int at = 0; at < results.length(); ++at) results[at] *= totals[i][at];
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
  for (uint first_key = tile.first_key; first_key < tile.end_key; first_key += TILE_KEYS) {
    barrier();
    stash();
    barrier();
    if (first_key + TILE_KEYS < tile.end_key) fetch(tile, first_key + TILE_KEYS);
    uint keys = FIRST_ROW(0u) < tile.rows ? min(TILE_KEYS, tile.end_key - first_key) : 0u;
    [[dont_unroll]] for (uint key = 0u; key < keys; key += ACROSS * SIDE) {
      multiply_keys(key);
      bool serves = weigh_quickly();
      if (!serves || first_key + key + ACROSS * SIDE > tile.open_keys) weigh_by_rows(tile, first_key + key);
      add_values(key);
    }
  }
  close_rows(tile);
}
