// A stage of a reduction with one invocation per window. It folds four elements at a time, then
// folds that into its running total. Where the axis is not innermost, neighbouring invocations
// read neighbouring columns.
#version 450
#ifdef STAGED
#define MORE_SIZES(X) X(1, window)
#define WINDOW SIZE(window)
#endif
#include "include/tensors.glsl"
#include "reduce/window_terms.glsl"

#ifdef VECTORS
const uint FOURS_IN_FLIGHT = 4u;
#else
const uint FOURS_IN_FLIGHT = 1u;
#endif

void main() {
  uint index = invocation_index();
  if (index >= push.count) return;
  Window window = window_of(index);
  partial total = IDENTITY;
  for (uint first = 0u; first < WINDOW; first += 4u * FOURS_IN_FLIGHT) {
    [[unroll]] for (uint i = 0u; i < FOURS_IN_FLIGHT; ++i) total = combine(total, fold_terms(window, first + 4u * i));
  }
  emit(index, window, total);
}
