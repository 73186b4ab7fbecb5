// A binary op with broadcasting. One invocation per output element.
#version 450
#include "include/tensors.glsl"
#include "binary/broadcast.glsl"
#include "binary/formulas.glsl"

SCALAR_INPUT(0, a, value)
SCALAR_INPUT(1, b, value)
SCALAR_OUTPUT(2, result, value)

void main() {
  uint index = invocation_index();
  if (index >= push.count) return;
  uvec2 offsets = operand_offsets(index);
  store_result(index, FORMULA(load_a(offsets.x), load_b(offsets.y)));
}
