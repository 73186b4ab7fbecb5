// The 2×2 block layout: a texel's lanes are top-left, top-right, bottom-left and bottom-right.
#ifndef PACKING_GLSL
#define PACKING_GLSL

#include "include/indexing.glsl"

struct Block {
  uvec4 elements;  // each lane's place in the dense tensor
  bvec4 valid;     // false for padding
};

Block block_of(uint texel, uint rows, uint columns) {
  uint texel_row = texel / ceil_div(columns, 2u);
  uint batch = texel_row / ceil_div(rows, 2u);
  uint column = 2u * (texel - texel_row * ceil_div(columns, 2u));
  uint row = 2u * (texel_row - batch * ceil_div(rows, 2u));
  uint top_left = (batch * rows + row) * columns + column;
  bool right = column + 1u < columns;
  bool bottom = row + 1u < rows;
  return Block(top_left + uvec4(0u, 1u, columns, columns + 1u),
               bvec4(true, right, bottom, right && bottom));
}

#endif
