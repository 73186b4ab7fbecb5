// The tile_m × tile_n results of a workgroup.
#include "matmul/product.glsl"

struct Tile {
  Slice slice;
  uint row;
  uint column;
  bool is_spare;  // a workgroup past the last
};

Tile own_tile() {
  uint column_tiles = ceil_div(push.n, SIZE(tile_n));
  uint row_tiles = ceil_div(push.m, SIZE(tile_m));
  uint line = workgroup_index() / column_tiles;
  Slice slice = slice_of(line / row_tiles);
  return Tile(slice, line % row_tiles * SIZE(tile_m), workgroup_index() % column_tiles * SIZE(tile_n),
              is_past_last(line / row_tiles, slice));
}
