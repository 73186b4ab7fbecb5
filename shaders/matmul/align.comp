// Copies matrices into larger ones whose rows are whole vectors, with zeros to fill. One invocation
// per eight elements.
#version 450
#include "include/tensors.glsl"
#include "include/indexing.glsl"

SCALAR_INPUT(0, source, float)
VECTOR_OUTPUT(1, result, vec4)

layout(push_constant) uniform Push { uint count; uint rows; uint columns; uint padded_rows; uint octets; } push;

void main() {
  uint index = invocation_index();
  if (index >= push.count) return;
  uint line = index / push.octets;
  uint row = line % push.padded_rows;
  uint start = (line / push.padded_rows * push.rows + row) * push.columns;
  vec4 quads[2];
  [[unroll]] for (uint i = 0u; i < 8u; ++i) {
    uint column = index % push.octets * 8u + i;
    quads[i / 4u][i % 4u] = row < push.rows && column < push.columns ? load_source(start + column) : 0.0;
  }
  store_result(2u * index, quads[0]);
  store_result(2u * index + 1u, quads[1]);
}
