// Turns the totals of a sliced matmul into its result. One invocation per element.
#version 450
#define RESULT_SLOT 1
#define BIAS_SLOT 2
#include "include/tensors.glsl"
#include "matmul/shapes.glsl"
#include "matmul/epilogue.glsl"

SCALAR_INPUT(0, totals, value)

void main() {
  uint index = invocation_index();
  uint line = index / push.n;
  if (line >= push.batches * push.m) return;
  emit(slice_of(line / push.m), line % push.m, index % push.n, load_totals(index));
}
