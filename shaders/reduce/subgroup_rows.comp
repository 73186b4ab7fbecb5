// The tuned sum along the innermost axis. One workgroup per window: invocations stride over it in
// aligned vectors, subgroups add their lanes, and the first invocation adds the subgroups.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "include/tensors.glsl"
#include "reduce/stage.glsl"

VECTOR_INPUT(0, x, value4)
SCALAR_OUTPUT(1, sums, float)

const uint LOADS_IN_FLIGHT = 4u;

// Room for subgroups of any size.
shared float subgroup_totals[WORKGROUP_SIZE];

// A window may start and end inside a vector. Lanes outside it count as zero.
value4 terms_of(Window window, uint vector, uint last_vector) {
  uvec4 steps = 4u * vector + uvec4(0u, 1u, 2u, 3u) - window.first;  // wraps before the start
  return mix(value4(0), load_x(min(vector, last_vector)), lessThan(steps, uvec4(window.size)));
}

void main() {
  uint index = workgroup_index();
  if (index >= push.count) return;

  Window window = window_of(index);
  uint last_vector = (window.first + window.size - 1u) >> 2;
  float total = 0.0;
  for (uint vector = (window.first >> 2) + gl_LocalInvocationID.x; vector <= last_vector;
       vector += LOADS_IN_FLIGHT * WORKGROUP_SIZE) {
    float batch = 0.0;
    [[unroll]] for (uint i = 0u; i < LOADS_IN_FLIGHT; ++i) {
      batch += scaled_sum(terms_of(window, vector + i * WORKGROUP_SIZE, last_vector));
    }
    total += batch;
  }

  total = subgroupAdd(total);
  if (subgroupElect()) subgroup_totals[gl_SubgroupID] = total;
  barrier();
  if (gl_LocalInvocationID.x != 0u) return;

  total = 0.0;
  for (uint subgroup = 0u; subgroup < gl_NumSubgroups; ++subgroup) total += subgroup_totals[subgroup];
  store_sums(index, total * push.result_scale);
}
