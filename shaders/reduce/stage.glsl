// One stage of a reduction: [outer, extent, inner] becomes [outer, windows, inner].
// FOLD says what is computed. Its file defines:
//
//   partial                                 what is known of some terms
//   partial IDENTITY                        of none
//   partial combine(partial a, partial b)
//   partial fold_four(value4 terms, bvec4 valid, uvec4 steps), steps being places in the window
//   partial fold_subgroup(partial own)      with SUBGROUPS
//   void emit(uint result, Window window, partial total)
#include "include/indexing.glsl"

layout(push_constant) uniform Push {
  uint count;  // of results
  uint extent;
  uint inner;
  uint window;  // the last one may be shorter
  float term_scale;
  float result_scale;
  MORE_PUSH_CONSTANTS
} push;

#ifndef WINDOW
#define WINDOW push.window
#endif

// The elements that go into one result: `size` of them, `push.inner` apart.
struct Window {
  uint first;
  uint start;  // along the reduced axis
  uint size;
};

Window window_of(uint result) {
  uint windows = ceil_div(push.extent, WINDOW);
  uint row = result / push.inner;
  uint outer = row / windows;
  uint start = (row - outer * windows) * WINDOW;
  return Window((outer * push.extent + start) * push.inner + (result - row * push.inner), start,
                min(WINDOW, push.extent - start));
}

#define SUM 0
#define PRODUCT 1
#define COMPENSATED_SUM 2
#define EXTREME 3
#define TRUTH 4
#define POSITION 5

#if FOLD == SUM || FOLD == PRODUCT
#include "reduce/fold_arithmetic.glsl"
#elif FOLD == COMPENSATED_SUM
#include "reduce/fold_compensated.glsl"
#elif FOLD == POSITION
#include "reduce/fold_position.glsl"
#else
#include "reduce/fold_extreme.glsl"
#endif
