// softmax, or with LOGARITHM log_softmax, in f32: a line's maximum, its sum, and then its results.
// HAZARD leaves the maximum out, and computes in the precision's own arithmetic. With
// MAY_SEE_NOTHING a line of minus infinities gives zeros.
#version 450
#include "normalise/line.glsl"

void main() {
  if (line_index() >= push.lines) return;
  uint start = open_line();
#define PLACE start + i * INNER

#ifdef HAZARD
  value total = value(0);
  FOR_OWN(i) total += exp(value(X(i)));
#ifdef LOGARITHM
  FOR_OWN(i) EMIT(PLACE, float(value(X(i)) - log(total)));
#else
  FOR_OWN(i) EMIT(PLACE, float(exp(value(X(i))) / total));
#endif

#else
  float highest = uintBitsToFloat(INFINITY_BITS | SIGN_BIT);
  FOR_OWN(i) highest = max(highest, X(i));
  highest = meet(highest, true);
#ifdef MAY_SEE_NOTHING
  if (is_infinite(highest) && highest < 0.0) highest = 0.0;
#endif
  Sum sum = Sum(0.0);
#if defined(KEPT) && !defined(LOGARITHM)
  FOR_OWN(i) accumulate(sum, X(i) = exponential(X(i) - highest));
#define TERM X(i)
#else
#define TERM exponential(X(i) - highest)
  FOR_OWN(i) accumulate(sum, TERM);
#endif
  float total = total_of(sum);
#ifdef MAY_SEE_NOTHING
  if (magnitude_bits(total) == 0u) total = 1.0;
#endif
#ifdef LOGARITHM
  float log_total = logarithm(total);
  FOR_OWN(i) {
    precise float result = (X(i) - highest) - log_total;
    EMIT(PLACE, result);
  }
#else
  float reciprocal = 1.0 / total;
  FOR_OWN(i) EMIT(PLACE, TERM * reciprocal);
#endif
#endif
}
