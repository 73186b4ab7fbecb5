// layer_norm in f32. A line is scaled by a power of two so that no square overflows, and its mean is
// taken twice so that equal values cancel exactly. HAZARD takes the variance as the mean square less
// the squared mean, in the precision's own arithmetic.
#version 450
#define MORE_PUSH_CONSTANTS float epsilon;
#include "normalise/line.glsl"

LINE_INPUT(2, scale)
LINE_INPUT(3, bias)

#define FINISH(i, standardised) \
  EMIT(start + i, (standardised) * ELEMENT(scale, i * SCALE_STRIDE) + ELEMENT(bias, i * BIAS_STRIDE))

void main() {
  if (line_index() >= push.lines) return;
  uint start = open_line();
  float count = float(push.extent);

#ifdef HAZARD
  value sum = value(0);
  value squares = value(0);
  FOR_OWN(i) {
    value x = value(X(i));
    sum += x;
    squares += x * x;
  }
  value mean = sum / value(count);
  value factor = inversesqrt(squares / value(count) - mean * mean + value(push.epsilon));
  FOR_OWN(i) FINISH(i, float((value(X(i)) - mean) * factor));

#else
  float largest = sqrt(push.epsilon);
  FOR_OWN(i) largest = max(largest, abs(X(i)));
  float unit = power_of_two(clamp(127 - int(magnitude_bits(meet(largest, true)) >> 23), -126, 126));

  Sum sum = Sum(0.0);
  FOR_OWN(i) accumulate(sum, X(i) * unit);
  precise float rough_mean = total_of(sum) / count;
  sum = Sum(0.0);
  FOR_OWN(i) accumulate(sum, X(i) * unit - rough_mean);
  float left_over = total_of(sum);
  // The device's quotient may be inexact where all values are equal, so it is refined once.
  precise float estimate = left_over / count;
  precise float correction = estimate + (left_over - estimate * count) / count;
#define CENTRED (X(i) * unit - rough_mean) - correction

  sum = Sum(0.0);
  FOR_OWN(i) {
    precise float centred = CENTRED;
    accumulate(sum, centred * centred);
  }
  precise float variance = total_of(sum) / count + push.epsilon * unit * unit;
  // Scaling may have made a positive epsilon zero.
  float factor = variance == 0.0 && push.epsilon > 0.0 ? 0.0 : inversesqrt(variance);
  FOR_OWN(i) {
    precise float centred = CENTRED;
    FINISH(i, centred * factor);
  }
#endif
}
