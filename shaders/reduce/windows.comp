// A stage of the staged sum. One invocation per window adds four elements at a time, then adds
// that to its running total. With SCALE_TERMS, each element is scaled before it is added.
#version 450
#include "include/tensors.glsl"
#include "reduce/stage.glsl"

SCALAR_INPUT(0, x, value)
SCALAR_OUTPUT(1, sums, value)

value term(Window window, uint i) {
  if (i >= window.size) return value(0);
  precise value x = load_x(window.first + i * push.inner);
#ifdef SCALE_TERMS
  x = value(float(x) * push.term_scale);
#endif
  return x;
}

void main() {
  uint index = invocation_index();
  if (index >= push.count) return;

  Window window = window_of(index);
  precise value total = value(0);
  for (uint i = 0u; i < window.size; i += 4u) {
    total += term(window, i) + term(window, i + 1u) + term(window, i + 2u) + term(window, i + 3u);
  }
  store_sums(index, total);
}
