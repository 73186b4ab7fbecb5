// Rows and groups are those of kernels/ops/attention/geometry.hpp. A shader that reads the mask
// defines MASK_SLOT first.
#include "include/tensors.glsl"
#include "include/indexing.glsl"
#include "include/float_bits.glsl"

layout(push_constant) uniform Push {
  uint groups;
  uint group_rows;
  uint heads;
  uint queries;
  uint keys;
  uint ahead;
  uint behind;
  uint slices;
  uint slice_length;
  float scale;
  uint mask_strides[4];
} push;

#define DIM uint(GIVEN_DIM)
#define V_DIM uint(GIVEN_V_DIM)
#define KEEPS 1
#define ADDS 2
#define HIDDEN uintBitsToFloat(INFINITY_BITS | SIGN_BIT)

// How many keys, from the first on, causality leaves to a query.
uint visible_to(uint query) { return clamp(query + push.ahead, push.behind, push.behind + push.keys) - push.behind; }

// What scores are measured from. Without a key that is seen, all their exponentials are then 0.
float base_of(float highest) { return floatBitsToUint(highest) == (INFINITY_BITS | SIGN_BIT) ? 0.0 : highest; }

// What turns a row's sums into its results.
float reciprocal_of(float total) { return magnitude_bits(total) == 0u ? 0.0 : 1.0 / total; }

#ifdef MASK_SLOT
#ifdef MASK
SCALAR_INPUT(MASK_SLOT, mask, float)
#endif

struct Row {
  uint visible;
  uint mask;  // the place of its first element there
};

Row row_at(uint row) {
  uint query = row % push.queries;
  uint head = row / push.queries;
  return Row(visible_to(query),
             head / push.heads * push.mask_strides[0] + head % push.heads * push.mask_strides[1] + query * push.mask_strides[2]);
}

float score_of(Row row, uint key, float product) {
  if (key >= row.visible) return HIDDEN;
  float score = product * push.scale;
#ifdef MASK
  float given = load_mask(row.mask + key * push.mask_strides[3]);
  score = MASK == ADDS ? score + given : given != 0.0 ? score : HIDDEN;
#endif
  return score;
}
#endif
