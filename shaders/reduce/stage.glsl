// One stage of a sum: [outer, extent, inner] becomes [outer, windows, inner].
#include "include/indexing.glsl"

layout(push_constant) uniform Push {
  uint count;  // of results
  uint extent;
  uint inner;
  uint window;  // the last one may be shorter
  float term_scale;
  float result_scale;
} push;

// The elements that go into one result: `size` of them, `push.inner` apart.
struct Window {
  uint first;
  uint size;
};

Window window_of(uint result) {
  uint windows = ceil_div(push.extent, push.window);
  uint row = result / push.inner;
  uint outer = row / windows;
  uint start = (row - outer * windows) * push.window;
  return Window((outer * push.extent + start) * push.inner + (result - row * push.inner),
                min(push.window, push.extent - start));
}

// The sum of four scaled terms, for the tuned kernels. Their mean is taken in the arithmetic
// format, where it cannot overflow, and everything after that is f32.
float scaled_sum(value4 terms) {
  precise value4 quarters = terms * value(0.25);
  precise value mean = (quarters.x + quarters.y) + (quarters.z + quarters.w);
  precise float sum = float(mean) * (4.0 * push.term_scale);
  return sum;
}
