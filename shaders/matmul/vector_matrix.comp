// A matmul for a single row, which treats any further row as another vector. A workgroup shares
// tile_k values of the row at a time, and each invocation takes one column.
#version 450
#define MORE_SIZES(X) X(1, tile_k)
#include "include/tensors.glsl"
#include "matmul/product.glsl"

shared value a_tile[FIXED(tile_k)];

void main() {
  uint tiles = ceil_div(push.n, WORKGROUP_SIZE);
  uint line = workgroup_index() / tiles;
  uint column = workgroup_index() % tiles * WORKGROUP_SIZE + gl_LocalInvocationID.x;
  uint row = line % push.m;
  Slice slice = slice_of(line / push.m);
  if (is_past_last(line / push.m, slice)) return;
  uint read_column = min(column, push.n - 1u);
  value sum = value(0);
  for (uint first = slice.first_k; first < slice.end_k; first += SIZE(tile_k)) {
    uint count = min(SIZE(tile_k), slice.end_k - first);
    for (uint k = gl_LocalInvocationID.x; k < count; k += WORKGROUP_SIZE) a_tile[k] = a_at(slice, row, first + k);
    barrier();
    if (count == SIZE(tile_k)) {
      // A count that the compiler may know lets it keep many loads in flight.
      for (uint k = 0u; k < SIZE(tile_k); ++k) sum = multiply_add(a_tile[k], b_at(slice, first + k, read_column), sum);
    } else {
      for (uint k = 0u; k < count; ++k) sum = multiply_add(a_tile[k], b_at(slice, first + k, read_column), sum);
    }
    barrier();
  }
  if (column < push.n) emit(slice, row, column, sum);
}
