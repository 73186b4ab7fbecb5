// The tuned sum down an axis that is short or not innermost. One invocation per window, so
// neighbouring invocations read neighbouring columns.
#version 450
#include "include/tensors.glsl"
#include "reduce/stage.glsl"

SCALAR_INPUT(0, x, value)
SCALAR_OUTPUT(1, sums, float)

void main() {
  uint index = invocation_index();
  if (index >= push.count) return;

  Window window = window_of(index);
  float total = 0.0;
  for (uint i = 0u; i < window.size; i += 4u) {
    uvec4 steps = i + uvec4(0u, 1u, 2u, 3u);
    uvec4 at = window.first + min(steps, window.size - 1u) * push.inner;
    value4 terms = value4(load_x(at.x), load_x(at.y), load_x(at.z), load_x(at.w));
    total += scaled_sum(mix(value4(0), terms, lessThan(steps, uvec4(window.size))));
  }
  store_sums(index, total * push.result_scale);
}
