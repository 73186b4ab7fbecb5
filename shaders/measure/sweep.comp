// Reads one word in every 32 bytes and stirs it `steps` times: the calibration workload, and with no
// steps the eviction of caches. Invocations stride over the buffer and write one word each.
// Baselines hold its times, so it must not change.
#version 450
#include "include/indexing.glsl"

layout(binding = 0) restrict readonly buffer Source { uint source[]; };
layout(binding = 1) restrict writeonly buffer Result { uint result[]; };

layout(push_constant) uniform Push { uint lines; uint invocations; uint steps; } push;

void main() {
  uint index = invocation_index();
  if (index >= push.invocations) return;
  uint state = index;
  for (uint line = index; line < push.lines; line += push.invocations) {
    state += source[line * 8u];
    for (uint i = 0u; i < push.steps; ++i) state = (state ^ state >> 15) * 0x2c1b3c6du;
  }
  result[index] = state;
}
