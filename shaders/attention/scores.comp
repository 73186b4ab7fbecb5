// Attention's scores, scaled and masked. One invocation per score.
#version 450
#define MASK_SLOT 3
#include "attention/shapes.glsl"

SCALAR_INPUT(0, q, float)
SCALAR_INPUT(1, k, float)
SCALAR_OUTPUT(2, scores, float)

void main() {
  uint row = invocation_index() / push.keys;
  uint key = invocation_index() % push.keys;
  if (row >= push.groups * push.group_rows) return;
  uint start = (row / push.group_rows * push.keys + key) * DIM;
  float product = 0.0;
  for (uint d = 0u; d < DIM; ++d) product += load_q(row * DIM + d) * load_k(start + d);
  store_scores(invocation_index(), score_of(row_at(row), key, product));
}
