// What the matmul programs share. `value` is the accumulator's format. A dispatch covers the terms
// from push.first_k to push.end_k in slices. With PARTIAL it adds its sums to f32 or i32 totals,
// which matmul/finish.comp turns into the result; otherwise it writes the result itself.
#include "matmul/shapes.glsl"

#ifdef CONVOLUTION
#include "conv/patches.glsl"
#endif

#ifndef A_VECTORS
SCALAR_INPUT(0, a, value)
value a_at(Slice slice, uint row, uint k) {
#if defined(A_PATCHES)
  Tap tap = tap_of(slice.batch, row, k);
  return tap.is_inside ? load_a(tap.place) : value(0);
#elif defined(TRANSPOSE_A)
  return load_a(slice.a + k * push.m + row);
#else
  return load_a(slice.a + row * push.k + k);
#endif
}
#endif

#ifndef B_VECTORS
SCALAR_INPUT(1, b, value)
value b_at(Slice slice, uint k, uint column) {
#if defined(B_PATCHES)
  Tap tap = tap_of(slice.batch, column, k);
  return tap.is_inside ? load_b(tap.place) : value(0);
#elif defined(TRANSPOSE_B)
  return load_b(slice.b + column * push.k + k);
#else
  return load_b(slice.b + k * push.n + column);
#endif
}
#endif

#ifdef PARTIAL
#undef RESULT_VECTORS
layout(binding = 2) coherent buffer Totals { uint totals[]; };

void emit(Slice slice, uint row, uint column, value sum) {
  uint at = (slice.batch * push.m + row) * push.n + column;
#ifdef INTEGER_ARITHMETIC
  atomicAdd(totals[at], uint(sum));
#else
  uint found = totals[at];
  uint assumed;
  do {
    assumed = found;
    found = atomicCompSwap(totals[at], assumed, floatBitsToUint(uintBitsToFloat(assumed) + float(sum)));
  } while (found != assumed);
#endif
}
#else
#define RESULT_SLOT 2
#define BIAS_SLOT 3
#include "matmul/epilogue.glsl"
#endif

#ifndef RESULT_VECTORS
void emit_vector(Slice slice, uint row, uint column, value4 sums) {
  [[unroll]] for (uint lane = 0u; lane < 4u; ++lane) {
    if (row < push.m && column + lane < push.n) emit(slice, row, column + lane, sums[lane]);
  }
}
#endif
