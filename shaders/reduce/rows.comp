// A stage of a reduction along the innermost axis, with one workgroup per window. Invocations
// stride over it in aligned vectors. Their results meet in a tree in shared memory, or with
// SUBGROUPS within each subgroup first.
#version 450
#ifdef SUBGROUPS
#extension GL_KHR_shader_subgroup_arithmetic : require
#endif
#include "include/tensors.glsl"
#include "reduce/stage.glsl"

VECTOR_INPUT(0, x, value4)

const uint LOADS_IN_FLIGHT = 4u;

// Room for subgroups of any size.
shared partial slots[FIXED(workgroup_size)];

// Both give the first invocation the workgroup's result.
#ifdef SUBGROUPS
#include "include/subgroups.glsl"

partial fold_workgroup(partial own) {
  own = fold_subgroup(own);
  if (subgroupElect()) slots[gl_SubgroupID] = own;
  barrier();
  if (gl_LocalInvocationID.x != 0u) return own;
  partial total = slots[0];
  for (uint i = 1u; i < subgroup_count(); ++i) total = combine(total, slots[i]);
  return total;
}
#else
partial fold_workgroup(partial own) {
  uint slot = gl_LocalInvocationID.x;
  slots[slot] = own;
  for (uint live = WORKGROUP_SIZE; live > 1u; live = ceil_div(live, 2u)) {
    barrier();
    uint other = slot + ceil_div(live, 2u);
    if (other < live) slots[slot] = own = combine(own, slots[other]);
  }
  return own;
}
#endif

// A window may start and end inside a vector.
partial fold_vector(Window window, uint vector, uint last_vector) {
  uvec4 steps = 4u * vector + uvec4(0u, 1u, 2u, 3u) - window.first;  // wraps before the start
  return fold_four(load_x(min(vector, last_vector)), lessThan(steps, uvec4(window.size)), steps);
}

void main() {
  uint index = workgroup_index();
  if (index >= push.count) return;
  Window window = window_of(index);
  uint last_vector = (window.first + window.size - 1u) >> 2;
  partial total = IDENTITY;
  for (uint vector = (window.first >> 2) + gl_LocalInvocationID.x; vector <= last_vector;
       vector += LOADS_IN_FLIGHT * WORKGROUP_SIZE) {
    partial batch = fold_vector(window, vector, last_vector);
    [[unroll]] for (uint i = 1u; i < LOADS_IN_FLIGHT; ++i) {
      batch = combine(batch, fold_vector(window, vector + i * WORKGROUP_SIZE, last_vector));
    }
    total = combine(total, batch);
  }
  total = fold_workgroup(total);
  if (gl_LocalInvocationID.x == 0u) emit(index, window, total);
}
