// A line of a tensor along the normalised axis, walked by a whole workgroup or with SERIAL by one
// invocation.
#include "include/tensors.glsl"
#include "include/indexing.glsl"
#include "include/exponential.glsl"

layout(push_constant) uniform Push { uint lines; uint extent; uint inner; MORE_PUSH_CONSTANTS } push;

SCALAR_INPUT(0, x, float)
SCALAR_OUTPUT(1, result, float)

#ifdef SERIAL
#define FOR_OWN(i) for (uint i = 0u; i < push.extent; ++i)
uint line_index() { return invocation_index(); }
float meet(float own, bool takes_maximum) { return own; }
#else
#define FOR_OWN(i) for (uint i = gl_LocalInvocationID.x; i < push.extent; i += WORKGROUP_SIZE)
uint line_index() { return workgroup_index(); }

shared float partials[FIXED(workgroup_size)];

// The sum or the maximum over the workgroup, for every invocation.
float meet(float own, bool takes_maximum) {
  uint lane = gl_LocalInvocationID.x;
  barrier();
  partials[lane] = own;
  barrier();
  for (uint live = WORKGROUP_SIZE; live > 1u; live = (live + 1u) / 2u) {
    if (lane < live / 2u) {
      float other = partials[lane + (live + 1u) / 2u];
      partials[lane] = takes_maximum ? max(partials[lane], other) : partials[lane] + other;
    }
    barrier();
  }
  return partials[0];
}
#endif

uint start_of(uint line) {
  return line / push.inner * push.inner * push.extent + line % push.inner;
}

// Kahan's sum, as (total, what it lacks). Thousands of like terms would otherwise drift together.
void accumulate(inout vec2 sum, float term) {
  precise float corrected = term + sum.y;
  precise float total = sum.x + corrected;
  precise float lacks = corrected - (total - sum.x);
  sum = vec2(total, lacks);
}
