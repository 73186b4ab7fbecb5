// Attention's stored weights times v. One invocation per element.
#version 450
#include "attention/shapes.glsl"

SCALAR_INPUT(0, weights, float)
SCALAR_INPUT(1, v, float)
SCALAR_OUTPUT(2, result, float)

void main() {
  uint row = invocation_index() / V_DIM;
  if (row >= push.groups * push.group_rows) return;
  uint start = row / push.group_rows * push.keys * V_DIM + invocation_index() % V_DIM;
  float sum = 0.0;
  for (uint key = 0u; key < push.keys; ++key) sum += load_weights(row * push.keys + key) * load_v(start + key * V_DIM);
  store_result(invocation_index(), sum);
}
