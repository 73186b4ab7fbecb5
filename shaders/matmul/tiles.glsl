// The tile_m × tile_n results of a workgroup.
#include "matmul/product.glsl"

// The place of `count` terms at k, or of the last such ones. With WHOLE_TILES none lies past the end.
#ifdef WHOLE_TILES
#define KEPT_INSIDE(k, count) (k)
#define IS_INSIDE(k) true
#else
#define KEPT_INSIDE(k, count) min(k, slice.end_k - count)
#define IS_INSIDE(k) ((k) < slice.end_k)
#endif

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
