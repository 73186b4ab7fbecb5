// Folds four consecutive terms of a window, of which any may lie past its end. With VECTORS,
// windows are made of aligned vectors.
#include "reduce/stage.glsl"

#ifdef VECTORS
VECTOR_INPUT(0, x, value4)
value4 terms_at(Window window, uvec4 steps) { return load_x(window.first + min(steps.x, window.size - 4u) >> 2); }
#else
SCALAR_INPUT(0, x, value)
value4 terms_at(Window window, uvec4 steps) {
  uvec4 at = window.first + min(steps, window.size - 1u) * push.inner;
  return value4(load_x(at.x), load_x(at.y), load_x(at.z), load_x(at.w));
}
#endif

partial fold_terms(Window window, uint first) {
  uvec4 steps = first + uvec4(0u, 1u, 2u, 3u);
  return fold_four(terms_at(window, steps), lessThan(steps, uvec4(window.size)), steps);
}
