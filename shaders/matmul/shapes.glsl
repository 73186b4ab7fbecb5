// [batch, m, k] times [batch, k, n]. Batch axes are collapsed to RANK, innermost first.
#include "include/indexing.glsl"

layout(push_constant) uniform Push {
  uint batches;
  uint m;
  uint n;
  uint k;
  uint first_k;
  uint end_k;
  uint slice_length;
  uint bias_steps;  // bit 0: it has columns; bit 1: it has rows
  uint extents[RANK];
  uint a_strides[RANK];
  uint b_strides[RANK];
  uint bias_strides[RANK];
} push;

// Some of the terms of one matrix product, and where its operands start.
struct Slice {
  uint batch;
  uint a;
  uint b;
  uint bias;
  uint first_k;
  uint end_k;  // at most first_k in a slice past the last
};

Slice slice_of(uint index) {
  uint batch = index % push.batches;
  uvec3 starts = uvec3(0u);
  uint rest = batch;
  [[unroll]] for (uint axis = 0u; axis < RANK; ++axis) {
    starts += rest % push.extents[axis] *
              uvec3(push.a_strides[axis], push.b_strides[axis], push.bias_strides[axis]);
    rest /= push.extents[axis];
  }
  uint first_k = push.first_k + index / push.batches * push.slice_length;
  return Slice(batch, starts.x, starts.y, starts.z, first_k, min(first_k + push.slice_length, push.end_k));
}

// The first slice counts even if it is empty, since a product of no terms is zero.
bool is_past_last(uint index, Slice slice) { return index >= push.batches && slice.first_k >= slice.end_k; }
