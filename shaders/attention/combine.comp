// Joins the results of attention's slices, each weighted by its total. A workgroup takes COLUMNS
// elements of a row, and deals the slices out among the invocations of each.
#version 450
#include "attention/shapes.glsl"
#include "include/exponential.glsl"

SCALAR_INPUT(0, parts, float)
layout(binding = 1) restrict readonly buffer totals_block { vec2 totals[]; };
SCALAR_OUTPUT(2, result, float)

const uint COLUMNS = 8u;
const uint SHARES = WORKGROUP_SIZE / COLUMNS;
const uint TILES = (V_DIM + COLUMNS - 1u) / COLUMNS;

shared float highests[SHARES];
shared vec2 shares[SHARES][COLUMNS];

void main() {
  uint row = workgroup_index() / TILES;
  if (row >= push.groups * push.group_rows) return;
  uint lane = gl_LocalInvocationID.x % COLUMNS;
  uint share = gl_LocalInvocationID.x / COLUMNS;
  uint column = workgroup_index() % TILES * COLUMNS + lane;
  uint end = (row + 1u) * push.slices;

  float highest = HIDDEN;
  for (uint line = row * push.slices + share; line < end; line += SHARES) highest = max(highest, totals[line].x);
  if (lane == 0u) highests[share] = highest;
  barrier();
  for (uint i = 0u; i < SHARES; ++i) highest = max(highest, highests[i]);

  vec2 sums = vec2(0.0);
  for (uint line = row * push.slices + share; line < end; line += SHARES) {
    float weight = totals[line].y * exponential(totals[line].x - base_of(highest));
    sums += weight * vec2(load_parts(line * V_DIM + min(column, V_DIM - 1u)), 1.0);
  }
  shares[share][lane] = sums;
  barrier();
  if (share > 0u || column >= V_DIM) return;
  for (uint i = 1u; i < SHARES; ++i) sums += shares[i][lane];
  store_result(row * V_DIM + column, sums.x * reciprocal_of(sums.y));
}
