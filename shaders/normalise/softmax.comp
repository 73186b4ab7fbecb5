// softmax, or with LOGARITHM log_softmax, in f32: a line's maximum, its sum, and then its results.
// HAZARD leaves the maximum out, and computes in the precision's own arithmetic.
#version 450
#include "normalise/line.glsl"

void main() {
  if (line_index() >= push.lines) return;
  uint start = start_of(line_index());
#define PLACE start + i * push.inner

#ifdef HAZARD
  value total = value(0);
  FOR_OWN(i) total += exp(value(load_x(PLACE)));
#ifdef LOGARITHM
  FOR_OWN(i) store_result(PLACE, float(value(load_x(PLACE)) - log(total)));
#else
  FOR_OWN(i) store_result(PLACE, float(exp(value(load_x(PLACE))) / total));
#endif

#else
  float highest = uintBitsToFloat(INFINITY_BITS | SIGN_BIT);
  FOR_OWN(i) highest = max(highest, load_x(PLACE));
  highest = meet(highest, true);
  vec2 sum = vec2(0.0);
  FOR_OWN(i) accumulate(sum, exponential(load_x(PLACE) - highest));
  float total = meet(sum.x, false);
#ifdef LOGARITHM
  float log_total = logarithm(total);
  FOR_OWN(i) {
    precise float result = (load_x(PLACE) - highest) - log_total;
    store_result(PLACE, result);
  }
#else
  FOR_OWN(i) store_result(PLACE, exponential(load_x(PLACE) - highest) / total);
#endif
#endif
}
