// The rows and the slice of keys that a workgroup takes, and where its results go.
#define MASK_SLOT 4
#include "attention/shapes.glsl"

struct Tile {
  uint first_row;
  uint rows;
  uint group_start;  // its first row of k and v
  uint slice;
  uint first_key;
  uint end_key;
  uint open_keys;  // those that causality leaves to all its rows
  bool is_spare;   // a workgroup past the last
};

Tile tile_at(uint index, uint rows) {
  uint tiles = ceil_div(push.group_rows, rows);
  uint slice = index % push.slices;
  uint group = index / push.slices / tiles;
  // Late queries see the most keys, so they start first.
  uint first = (tiles - 1u - index / push.slices % tiles) * rows;
  rows = min(rows, push.group_rows - first);
  uint query = first % push.queries;
  bool wraps = query + rows > push.queries;
  uint first_key = slice * push.slice_length;
  uint end_key = min(first_key + push.slice_length, visible_to(wraps ? push.queries - 1u : query + rows - 1u));
  return Tile(group * push.group_rows + first, rows, group * push.keys, slice, first_key, end_key,
              min(visible_to(wraps ? 0u : query), end_key), group >= push.groups);
}

#if GIVEN_V_DIM % 4 == 0
VECTOR_OUTPUT(3, result, vec4)
#else
SCALAR_OUTPUT(3, result, float)
#endif

void emit(Tile tile, uint row, uint column, vec4 results) {
  if (row >= tile.rows || column >= V_DIM) return;
  uint place = ((tile.first_row + row) * push.slices + tile.slice) * V_DIM + column;
#if GIVEN_V_DIM % 4 == 0
  store_result(place >> 2, results);
#else
  [[unroll]] for (uint i = 0u; i < 4u; ++i) {
    if (column + i < V_DIM) store_result(place + i, results[i]);
  }
#endif
}

#ifdef SLICED
#ifdef MASK
layout(binding = 5)
#else
layout(binding = 4)
#endif
restrict writeonly buffer totals_block { vec2 totals_data[]; };
#endif

void emit_total(Tile tile, uint row, float highest, float total) {
#ifdef SLICED
  if (row < tile.rows) totals_data[(tile.first_row + row) * push.slices + tile.slice] = vec2(highest, total);
#endif
}
