// Adds the bias to a finished sum, applies the activation and stores the result. With RESULT_VECTORS
// rows are whole vectors. With BATCHES_INSIDE the batches share each row, as a convolution's groups do.
#include "matmul/clip.glsl"

#ifdef BIAS
SCALAR_INPUT(BIAS_SLOT, bias, value)
#endif

value finished(Slice slice, uint row, uint column, value sum) {
#ifdef BIAS
  bool has_columns = (push.bias_steps & 1u) != 0u;
  uint bias_row = (push.bias_steps & 2u) != 0u ? row : 0u;
  sum += load_bias(slice.bias + (has_columns ? bias_row * push.n + column : bias_row));
#endif
  return activate(sum);
}

uint place_of(Slice slice, uint row, uint column) {
#ifdef BATCHES_INSIDE
  return (row * push.batches + slice.batch) * push.n + column;
#else
  return (slice.batch * push.m + row) * push.n + column;
#endif
}

#ifdef RESULT_VECTORS
VECTOR_OUTPUT(RESULT_SLOT, result, value4)

void emit_vector(Slice slice, uint row, uint column, value4 sums) {
  if (row >= push.m || column >= push.n) return;
  [[unroll]] for (uint lane = 0u; lane < 4u; ++lane) sums[lane] = finished(slice, row, column + lane, sums[lane]);
  store_result(place_of(slice, row, column) >> 2, sums);
}
#else
SCALAR_OUTPUT(RESULT_SLOT, result, value)

void emit(Slice slice, uint row, uint column, value sum) {
  store_result(place_of(slice, row, column), finished(slice, row, column, sum));
}
#endif
