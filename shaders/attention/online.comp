// Attention with an online softmax, in f32. A workgroup takes ROWS queries, and at a time as many keys
// as it has invocations. KEY_LANES invocations share the products of as many keys; then each weighs one
// key; then each adds up four of COLUMNS times four columns of v, for its share of the keys.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "attention/tiles.glsl"
#include "include/exponential.glsl"
#include "include/subgroups.glsl"

// Four elements of a row, with zeros past its end.
#define VECTOR_QUADS(slot, name, width) \
  VECTOR_INPUT(slot, name, vec4)        \
  vec4 name##_quad(uint row, uint quad) { return load_##name(row * (width / 4u) + quad); }
#define SCALAR_QUADS(slot, name, width)                                                          \
  SCALAR_INPUT(slot, name, float)                                                                \
  vec4 name##_quad(uint row, uint quad) {                                                        \
    uvec4 columns = 4u * quad + uvec4(0u, 1u, 2u, 3u);                                           \
    uvec4 at = row * width + min(columns, width - 1u);                                           \
    vec4 given = vec4(load_##name(at.x), load_##name(at.y), load_##name(at.z), load_##name(at.w)); \
    return mix(vec4(0.0), given, lessThan(columns, uvec4(width)));                               \
  }

#if GIVEN_DIM % 4 == 0
VECTOR_QUADS(0, q, DIM)
VECTOR_QUADS(1, k, DIM)
#else
SCALAR_QUADS(0, q, DIM)
SCALAR_QUADS(1, k, DIM)
#endif
#if GIVEN_V_DIM % 4 == 0
VECTOR_QUADS(2, v, V_DIM)
#else
SCALAR_QUADS(2, v, V_DIM)
#endif

const uint QUADS = (DIM + 3u) / 4u;
const uint V_QUADS = (V_DIM + 3u) / 4u;
const uint COLUMN_TILES = (V_QUADS + COLUMNS - 1u) / COLUMNS;
const uint SHARES = WORKGROUP_SIZE / COLUMNS;
#define FOR_ROWS(r) [[unroll]] for (uint r = 0u; r < ROWS; ++r)
// i goes from `start` to `end` by `stride`, in unrolled runs of `count`.
#define FOR_RUNS(i, start, end, stride, count)                                                   \
  for (uint run = 0u; run < end; run += count * stride)                                          \
    [[unroll]] for (uint step = 0u, i = run + start; step < count; ++step, i += stride)          \
      if (end % (count * stride) == 0u || i < end)

shared vec4 queries[QUADS][ROWS];
shared float products[KEY_LANES][WORKGROUP_SIZE][ROWS];
shared float weights[WORKGROUP_SIZE][ROWS];
// Room for subgroups of any size.
shared float partials[WORKGROUP_SIZE][ROWS];
shared vec4 shares[WORKGROUP_SIZE];

void multiply_keys(Tile tile, uint first_key) {
  uint lane = gl_LocalInvocationID.x % KEY_LANES;
#define OWN_KEY(i) (gl_LocalInvocationID.x / KEY_LANES + (i) * (WORKGROUP_SIZE / KEY_LANES))
  float sums[KEY_LANES][ROWS];
  [[unroll]] for (uint i = 0u; i < KEY_LANES; ++i) FOR_ROWS(r) sums[i][r] = 0.0;
  FOR_RUNS(quad, lane, QUADS, KEY_LANES, max(UNROLLED / KEY_LANES, 1u)) {
    [[unroll]] for (uint i = 0u; i < KEY_LANES; ++i) {
      vec4 key = k_quad(tile.group_start + min(first_key + OWN_KEY(i), tile.end_key - 1u), quad);
      FOR_ROWS(r) {
        vec4 query = queries[quad][r];
        sums[i][r] = fma(query.w, key.w, fma(query.z, key.z, fma(query.y, key.y, fma(query.x, key.x, sums[i][r]))));
      }
    }
  }
  [[unroll]] for (uint i = 0u; i < KEY_LANES; ++i) FOR_ROWS(r) products[lane][OWN_KEY(i)][r] = sums[i][r];
}

void main() {
  Tile tile = tile_at(workgroup_index() / COLUMN_TILES, ROWS);
  if (tile.is_spare) return;
  uint own = gl_LocalInvocationID.x;
  uint share = own / COLUMNS;
  uint quad = workgroup_index() % COLUMN_TILES * COLUMNS + own % COLUMNS;
  for (uint i = own; i < QUADS * ROWS; i += WORKGROUP_SIZE) {
    queries[i % QUADS][i / QUADS] = q_quad(tile.first_row + min(i / QUADS, tile.rows - 1u), i % QUADS);
  }
  Row rows[ROWS];
  float highest[ROWS];
  float totals[ROWS];  // of this invocation's keys
  vec4 sums[ROWS];
  FOR_ROWS(r) {
    rows[r] = row_at(tile.first_row + min(r, tile.rows - 1u));
    rows[r].visible = min(rows[r].visible, tile.end_key);
    highest[r] = HIDDEN;
    totals[r] = 0.0;
    sums[r] = vec4(0.0);
  }
  barrier();

  for (uint first_key = tile.first_key; first_key < tile.end_key; first_key += WORKGROUP_SIZE) {
    multiply_keys(tile, first_key);
    barrier();
    float scores[ROWS];
    FOR_ROWS(r) {
      float product = 0.0;
      [[unroll]] for (uint lane = 0u; lane < KEY_LANES; ++lane) product += products[lane][own][r];
      scores[r] = score_of(rows[r], first_key + own, product);
      float most = subgroupMax(scores[r]);
      if (subgroupElect()) partials[gl_SubgroupID][r] = most;
    }
    barrier();
    FOR_ROWS(r) {
      float before = highest[r];
      for (uint i = 0u; i < subgroup_count(); ++i) highest[r] = max(highest[r], partials[i][r]);
      float factor = exponential(before - base_of(highest[r]));
      float weight = exponential(scores[r] - base_of(highest[r]));
      weights[own][r] = weight;
      totals[r] = totals[r] * factor + weight;
      sums[r] *= factor;
    }
    barrier();
    if (WORKGROUP_SIZE % COLUMNS == 0u || share < SHARES) FOR_RUNS(key, share, WORKGROUP_SIZE, SHARES, UNROLLED) {
      vec4 values = v_quad(tile.group_start + min(first_key + key, tile.end_key - 1u), min(quad, V_QUADS - 1u));
      FOR_ROWS(r) sums[r] = fma(vec4(weights[key][r]), values, sums[r]);
    }
  }

  FOR_ROWS(r) {
    float part = subgroupAdd(totals[r]);
    if (subgroupElect()) partials[gl_SubgroupID][r] = part;
    shares[own] = sums[r];
    barrier();
    if (share == 0u) {
      float total = 0.0;
      for (uint i = 0u; i < subgroup_count(); ++i) total += partials[i][r];
      for (uint i = 1u; i < SHARES; ++i) sums[r] += shares[own + i * COLUMNS];
      emit(tile, r, 4u * quad, sums[r] * reciprocal_of(total));
      if (quad == 0u) emit_total(tile, r, highest[r], total);
    }
    barrier();
  }
}
