// Attention of halves on the device's matrix units, with f32 sums. A subgroup takes DOWN matrices of
// queries. ACROSS matrices of keys are in shared memory at a time. Their k and v arrive by turns,
// each through registers and while the other is multiplied.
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
// Each row's highest score when it last looked, in powers of two; from FINITE on, base_of those.
const uint FINITE = SUBGROUPS * DOWN * SIDE;
shared float highests[2u * FINITE];
// What its sums last shrank by.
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

// With FEW_ROWS memory is the limit, and both are on their way at once.
#ifdef FEW_ROWS
uvec4 next_k[(TILE_KEYS * K_WIDTH - 1u) / WORKGROUP_SIZE + 1u];
uvec4 next_v[(TILE_KEYS * V_WIDTH - 1u) / WORKGROUP_SIZE + 1u];
#else
uvec4 next_k[(TILE_KEYS * max(K_WIDTH, V_WIDTH) - 1u) / WORKGROUP_SIZE + 1u];
#define next_v next_k
#endif
Left queries[DOWN * DEPTH];
Sums totals[DOWN];
Sums sums[DOWN * V_ACROSS];
Sums scores[ACROSS * DOWN];
HalfSums weights[ACROSS * DOWN];

#define FETCH(next, octet_at, width, first_key) \
  FOR_OWN(load, i, width) next[load] = octet_at(tile.group_start + min(first_key + KEY_OF(width), tile.end_key - 1u), OCTET_OF(width))
#define STASH(next, into, width, pitch) FOR_OWN(load, i, width) into[KEY_OF(width) * pitch + OCTET_OF(width)] = next[load]

// Between two matrices in the same memory, whose elements other invocations may hold.
void await_matrices() { subgroupBarrier(); }

// Whether each invocation holds the same elements of a sum as of a left factor.
bool do_layouts_agree() {
  FOR_LANES(at, SIDE * OCTETS) scratch[OWN_SCRATCH + at] = (8u * at + uvec4(0u, 2u, 4u, 6u)) * 0x10001u + 0x3c013c00u;
  subgroupBarrier();
  Left left;
  HalfSums sum;
  coopMatLoad(left, scratch, OWN_SCRATCH, OCTETS, BY_ROWS);
  coopMatLoad(sum, scratch, OWN_SCRATCH, OCTETS, BY_ROWS);
  await_matrices();
  bool agree = left.length() == sum.length();
  FOR_ELEMENTS(at, left) agree = agree && left[at] == sum[min(at, sum.length() - 1)];
  return subgroupAll(agree);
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
    FOR_LANES(row, SIDE) highests[FIRST_ROW(i) + row] = HIDDEN;
    totals[i] = Sums(0.0);
    FOR(d, V_ACROSS) sums[i * V_ACROSS + d] = Sums(0.0);
  }
}

void multiply_keys() {
  FOR(i, ACROSS * DOWN) scores[i] = Sums(0.0);
  FOR(j, ACROSS) FOR(d, DEPTH) {
    Right keys;
    coopMatLoad(keys, k_tile, j * SIDE * K_PITCH + d * OCTETS, K_PITCH, BY_COLUMNS);
    FOR(i, DOWN) scores[j * DOWN + i] = coopMatMulAdd(queries[i * DEPTH + d], keys, scores[j * DOWN + i]);
  }
}

// Returns the largest weight, which is infinite for a row that has seen no key yet.
float weigh(float scale, uint bases) {
  float largest = 0.0;
  FOR(i, DOWN) {
    // A stride of 0 repeats one column.
    Sums base;
    coopMatLoad(base, highests, bases + FIRST_ROW(i), 0u, BY_COLUMNS);
    FOR(j, ACROSS) {
      Sums powers = scores[j * DOWN + i];
      FOR_ELEMENTS(at, powers) {
        powers[at] = exp2(fma(powers[at], scale, -base[at]));
        largest = max(largest, powers[at]);
      }
      weights[j * DOWN + i] = HalfSums(powers);
    }
  }
  return largest;
}

// Scales and masks a row of products in the scratch, and raises the row's highest score.
void mask_row(Tile tile, uint own_row, uint row, uint first_key) {
  uint start = OWN_SCRATCH + row * SCORES_PITCH;
  Row seen = row_at(tile.first_row + min(own_row, tile.rows - 1u));
  seen.visible = min(seen.visible, tile.end_key);
  float highest = highests[own_row];
  FOR(quad, SIDE / 4u) {
    vec4 powers = uintBitsToFloat(scratch[start + quad]);
    FOR(i, 4u) {
      powers[i] = score_of(seen, first_key + 4u * quad + i, powers[i]) * LOG2_E;
      highest = max(highest, powers[i]);
    }
    scratch[start + quad] = floatBitsToUint(powers);
  }
  highests[own_row] = highest;
}

// Leaves the scores scaled, and all sums measured from the rows' highest scores.
void rebase(Tile tile, uint first_key) {
  FOR(i, DOWN) {
    FOR_LANES(row, SIDE) factors[gl_SubgroupID * SIDE + row] = highests[FIRST_ROW(i) + row];
    FOR(j, ACROSS) {
      coopMatStore(scores[j * DOWN + i], scratch, OWN_SCRATCH, SCORES_PITCH, BY_ROWS);
      subgroupBarrier();
      FOR_LANES(row, SIDE) mask_row(tile, FIRST_ROW(i) + row, row, first_key + j * SIDE);
      subgroupBarrier();
      coopMatLoad(scores[j * DOWN + i], scratch, OWN_SCRATCH, SCORES_PITCH, BY_ROWS);
      await_matrices();
    }
    FOR_LANES(row, SIDE) {
      float base = highests[FINITE + FIRST_ROW(i) + row] = base_of(highests[FIRST_ROW(i) + row]);
      factors[gl_SubgroupID * SIDE + row] = exp2(factors[gl_SubgroupID * SIDE + row] - base);
    }
    subgroupBarrier();
    Sums factor;
    coopMatLoad(factor, factors, gl_SubgroupID * SIDE, 0u, BY_COLUMNS);
    subgroupBarrier();
    FOR_ELEMENTS(at, factor) {
      totals[i][at] *= factor[at];
      FOR(d, V_ACROSS) sums[i * V_ACROSS + d][at] *= factor[at];
    }
  }
}

void add_values(bool layouts_agree) {
  Left left[ACROSS * DOWN];
  if (layouts_agree) {
    FOR(i, ACROSS * DOWN) {
      left[i] = Left(0.0hf);
      FOR_ELEMENTS(at, left[i]) left[i][at] = weights[i][at];
    }
  } else {
    FOR(i, ACROSS * DOWN) {
      coopMatStore(weights[i], scratch, OWN_SCRATCH, OCTETS, BY_ROWS);
      await_matrices();
      coopMatLoad(left[i], scratch, OWN_SCRATCH, OCTETS, BY_ROWS);
      await_matrices();
    }
  }
  FOR(j, ACROSS) {
    FOR(i, DOWN) totals[i] = coopMatMulAdd(left[j * DOWN + i], Right(1.0hf), totals[i]);
    FOR(d, V_ACROSS) {
      Right values;
      coopMatLoad(values, v_tile, j * SIDE * V_PITCH + d * OCTETS, V_PITCH, BY_ROWS);
      FOR(i, DOWN) sums[i * V_ACROSS + d] = coopMatMulAdd(left[j * DOWN + i], values, sums[i * V_ACROSS + d]);
    }
  }
}

void close_rows(Tile tile) {
  const uint QUADS = SIDE / 4u;
  FOR(i, DOWN) {
    coopMatStore(totals[i], scratch, OWN_SCRATCH, QUADS, BY_ROWS);
    subgroupBarrier();
    FOR_LANES(row, SIDE) {
      emit_total(tile, FIRST_ROW(i) + row, highests[FIRST_ROW(i) + row] / LOG2_E, uintBitsToFloat(scratch[OWN_SCRATCH + row * QUADS].x));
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

void attend(Tile tile, bool layouts_agree) {
  bool has_rows = FIRST_ROW(0u) < tile.rows;
  for (uint first_key = tile.first_key; first_key < tile.end_key; first_key += TILE_KEYS) {
    barrier();
#ifdef FEW_ROWS
    STASH(next_k, k_tile, K_WIDTH, K_PITCH);
    STASH(next_v, v_tile, V_WIDTH, V_PITCH);
    barrier();
    if (first_key + TILE_KEYS < tile.end_key) {
      FETCH(next_k, k_octet, K_WIDTH, first_key + TILE_KEYS);
      FETCH(next_v, v_octet, V_WIDTH, first_key + TILE_KEYS);
    }
    if (!has_rows) continue;
    multiply_keys();
#else
    STASH(next_v, v_tile, V_WIDTH, V_PITCH);
    FETCH(next_k, k_octet, K_WIDTH, first_key + TILE_KEYS);
    multiply_keys();
#endif
    bool serves = subgroupAll(weigh(push.scale * LOG2_E, 0u) <= LARGEST_WEIGHT);
    if (has_rows && (!serves || first_key + TILE_KEYS > tile.open_keys)) {
      rebase(tile, first_key);
      weigh(1.0, FINITE);
    }
#ifndef FEW_ROWS
    barrier();
    STASH(next_k, k_tile, K_WIDTH, K_PITCH);
    FETCH(next_v, v_octet, V_WIDTH, first_key + TILE_KEYS);
#endif
    add_values(layouts_agree);
  }
}

void main() {
  Tile tile = tile_at(workgroup_index(), SUBGROUPS * DOWN * SIDE);
  if (tile.is_spare) return;
#ifdef MASK
  tile.open_keys = 0u;
#endif
  if (tile.first_key < tile.end_key) {
    FETCH(next_k, k_octet, K_WIDTH, tile.first_key);
#ifndef FEW_ROWS
    STASH(next_k, k_tile, K_WIDTH, K_PITCH);
#endif
    FETCH(next_v, v_octet, V_WIDTH, tile.first_key);
  }
  open_rows(tile);
  // A loop for each answer, since a branch within it costs a tenth of the time.
  if (do_layouts_agree()) {
    attend(tile, true);
  } else {
    attend(tile, false);
  }
  close_rows(tile);
}
