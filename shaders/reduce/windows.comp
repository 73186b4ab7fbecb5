// A stage of a reduction with one invocation per window. It folds four elements at a time, then
// folds that into its running total. Where the axis is not innermost, neighbouring invocations
// read neighbouring columns.
#version 450
#ifdef STAGED
#define MORE_SIZES(X) X(1, window)
#define WINDOW SIZE(window)
#endif
#include "include/tensors.glsl"
#include "reduce/stage.glsl"

SCALAR_INPUT(0, x, value)

void main() {
  uint index = invocation_index();
  if (index >= push.count) return;
  Window window = window_of(index);
  partial total = IDENTITY;
  for (uint i = 0u; i < ceil_div(WINDOW, 4u); ++i) {
    uvec4 steps = 4u * i + uvec4(0u, 1u, 2u, 3u);
    uvec4 at = window.first + min(steps, window.size - 1u) * push.inner;
    value4 terms = value4(load_x(at.x), load_x(at.y), load_x(at.z), load_x(at.w));
    total = combine(total, fold_four(terms, lessThan(steps, uvec4(window.size)), steps));
  }
  emit(index, window, total);
}
