// A convolution in which each filter reads one channel, in f32. An invocation takes ROWS results,
// one below the other, which share their weights and most of what they read.
#version 450
#include "conv/tensors.glsl"

layout(push_constant) uniform Push { uint count; } push;

const uint BANDS = (OUTPUT.y + ROWS - 1u) / ROWS;

void main() {
  uint index = invocation_index();
  if (index >= push.count) return;
  uint image = index / (GROUPS * BANDS * OUTPUT.x);
#ifdef CHANNELS_LAST
  uint channel = index % GROUPS;
  uint cell = index / GROUPS;
#else
  uint channel = index / (BANDS * OUTPUT.x) % GROUPS;
  uint cell = index;
#endif
  uvec2 first = uvec2(cell % OUTPUT.x, cell / OUTPUT.x % BANDS * ROWS);

  // Equal offsets are constants here, so the compiler loads each element once.
  float sums[ROWS];
  [[unroll]] for (uint row = 0u; row < ROWS; ++row) sums[row] = 0.0;
  [[unroll]] for (uint tap = 0u; tap < TAPS; ++tap) {
    float weight = load_w(channel * TAPS + tap);
    [[unroll]] for (uint row = 0u; row < ROWS; ++row) {
      uvec2 offset = uvec2(tap % WINDOW.x, tap / WINDOW.x) * DILATIONS + uvec2(0u, row * STRIDES.y);
      Tap source = tap_at(image, channel, first, offset);
      float x = load_x(source.is_inside ? source.place : 0u);
      sums[row] = fma(source.is_inside ? x : 0.0, weight, sums[row]);
    }
  }
  float bias = load_bias(channel);
  [[unroll]] for (uint row = 0u; row < ROWS; ++row) {
    if (first.y + row < OUTPUT.y) {
      store_result(place_in(OUTPUT, GROUPS, image, channel, first + uvec2(0u, row)), activate(sums[row] + bias));
    }
  }
}
