// A sum in f32 that carries the error of its additions. Algebra says that those errors are zero,
// so without `precise` a driver may drop them.
#include "include/float_bits.glsl"

#define partial vec2  // the sum and its error
#define IDENTITY vec2(0.0)

SCALAR_OUTPUT(1, results, float)

// Knuth's two-sum, which is exact for operands in either order.
partial add_term(partial total, float term) {
  precise float sum = total.x + term;
  precise float term_part = sum - total.x;
  precise float error = total.y + ((total.x - (sum - term_part)) + (term - term_part));
  return vec2(sum, error);
}

partial combine(partial a, partial b) {
  precise float errors = a.y + b.y;
  return add_term(vec2(a.x, errors), b.x);
}

partial fold_four(value4 terms, bvec4 valid, uvec4 steps) {
  precise vec4 t = mix(vec4(0.0), terms, valid) * push.term_scale;
  return add_term(add_term(add_term(vec2(t.x, 0.0), t.y), t.z), t.w);
}

void emit(uint result, Window window, partial total) {
  float error = is_finite(total.y) ? total.y : 0.0;  // an infinite sum leaves NaN there
#ifdef LAST_STAGE
  precise float sum = (total.x + error) * push.result_scale;
  store_results(result, sum);
#else
  // Both are terms of the next stage.
  uint at = result + result / push.inner * push.inner;
  store_results(at, total.x);
  store_results(at + push.inner, error);
#endif
}
