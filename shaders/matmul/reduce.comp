// A matmul for few, long sums. One workgroup per element strides over the terms, then halves its
// sums in shared memory.
#version 450
#include "include/tensors.glsl"
#include "matmul/product.glsl"

shared value sums[FIXED(workgroup_size)];

void main() {
  uint line = workgroup_index() / push.n;
  uint column = workgroup_index() % push.n;
  uint row = line % push.m;
  Slice slice = slice_of(line / push.m);
  if (is_past_last(line / push.m, slice)) return;
  uint slot = gl_LocalInvocationID.x;
  value sum = value(0);
  for (uint k = slice.first_k + slot; k < slice.end_k; k += WORKGROUP_SIZE) {
    sum = multiply_add(a_at(slice, row, k), b_at(slice, k, column), sum);
  }
  sums[slot] = sum;
  for (uint live = WORKGROUP_SIZE; live > 1u; live = ceil_div(live, 2u)) {
    barrier();
    uint other = slot + ceil_div(live, 2u);
    if (other < live) sums[slot] = sum += sums[other];
  }
  if (slot == 0u) emit(slice, row, column, sum);
}
