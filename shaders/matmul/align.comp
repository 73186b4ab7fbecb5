// Copies matrices of halves into larger ones whose rows are whole vectors, with zeros to fill. One
// invocation per eight elements, which may start in the middle of a word.
#version 450
#include "include/tensors.glsl"
#include "include/indexing.glsl"

layout(binding = 0) restrict readonly buffer source_block { uint source[]; };
layout(binding = 1) restrict writeonly buffer result_block { uvec4 result[]; };

layout(push_constant) uniform Push { uint count; uint rows; uint columns; uint padded_rows; uint octets; } push;

void main() {
  uint index = invocation_index();
  if (index >= push.count) return;
  uint line = index / push.octets;
  uint row = line % push.padded_rows;
  uint column = index % push.octets * 8u;
  uint start = (line / push.padded_rows * push.rows + min(row, push.rows - 1u)) * push.columns;

  // Without a branch, so that all the loads are in flight together.
  uint words[5];
  [[unroll]] for (uint i = 0u; i < 5u; ++i) words[i] = source[start + min(column + 2u * i, push.columns - 1u) >> 1];
  bool starts_in_middle = (start & 1u) != 0u;
  uint end = row < push.rows ? push.columns : 0u;
  uvec4 octet;
  [[unroll]] for (uint i = 0u; i < 4u; ++i) {
    uint pair = starts_in_middle ? words[i] >> 16 | words[i + 1u] << 16 : words[i];
    uint first = column + 2u * i;
    octet[i] = first + 1u < end ? pair : first < end ? pair & 0xffffu : 0u;
  }
  result[index] = octet;
}
