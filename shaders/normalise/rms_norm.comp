// rms_norm in f32. A line whose squares leave the range is summed again, scaled by a power of two.
// HAZARD rounds each square to half.
#version 450
#define MORE_PUSH_CONSTANTS float epsilon;
#include "normalise/line.glsl"
#include "include/nearest_half.glsl"

LINE_INPUT(2, scale)

float mean_square(uint start, float unit) {
  Sum sum = Sum(0.0);
  FOR_OWN(i) {
    precise float scaled = X(i) * unit;
    accumulate(sum, scaled * scaled);
  }
  precise float mean = total_of(sum) / float(push.extent) + push.epsilon * unit * unit;
  return mean;
}

void main() {
  if (line_index() >= push.lines) return;
  uint start = open_line();
  float unit = 1.0;

#ifdef HAZARD
  float squares = 0.0;
  FOR_OWN(i) squares += nearest_half(X(i) * X(i));
  float factor = inversesqrt(squares / float(push.extent) + push.epsilon);

#else
  float square = mean_square(start, unit);
  float factor = inversesqrt(square);
  if (!is_finite(square) || square < 1e-25 || square > 1e30) {
    float largest = sqrt(push.epsilon);
    float unbounded = 0.0;
    FOR_OWN(i) {
      largest = max(largest, abs(X(i)));
      unbounded += is_finite(X(i)) ? 0.0 : abs(X(i));
    }
    unit = power_of_two(clamp(127 - int(magnitude_bits(meet(largest, true)) >> 23), -126, 126));
    factor = inversesqrt(mean_square(start, unit));
    // Kahan's sum makes NaN of an infinity.
    if (is_infinite(meet(unbounded, false))) factor = 0.0;
  }
#endif

  FOR_OWN(i) {
    precise float normalised = X(i) * unit * factor;
    EMIT(start + i, normalised * ELEMENT(scale, i * SCALE_STRIDE));
  }
}
