// A convolution with one invocation per element, straight from memory.
#version 450
#include "conv/tensors.glsl"

layout(push_constant) uniform Push { uint count; uint terms; } push;

void main() {
  uint index = invocation_index();
  if (index >= push.count) return;
#ifdef CHANNELS_LAST
  uint plane = index % (GROUPS * FILTERS);
  uint pixel = index / (GROUPS * FILTERS);
  uint batch = plane / FILTERS;
#else
  uint plane = index / PIXELS % (GROUPS * FILTERS);
  uint pixel = index % PIXELS;
  uint batch = index / PIXELS / FILTERS;
#endif
  value sum = value(0);
  for (uint term = 0u; term < push.terms; ++term) {
    sum = fma(x_at(tap_of(batch, pixel, term)), load_w(plane * push.terms + term), sum);
  }
  store_result(index, activate(sum + load_bias(plane)));
}
