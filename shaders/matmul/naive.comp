// A matmul with one invocation per element, straight from memory.
#version 450
#include "include/tensors.glsl"
#include "matmul/product.glsl"

void main() {
  uint line = invocation_index() / push.n;
  uint column = invocation_index() % push.n;
  uint row = line % push.m;
  Slice slice = slice_of(line / push.m);
  if (is_past_last(line / push.m, slice)) return;
  value sum = value(0);
  for (uint k = slice.first_k; k < slice.end_k; ++k) sum = multiply_add(a_at(slice, row, k), b_at(slice, k, column), sum);
  emit(slice, row, column, sum);
}
