// Integers that order like values, the best one highest. Comparing them needs no luck with NaN or
// subnormals. With SMALLEST the order is reversed.
#include "include/float_bits.glsl"

const int WORST_KEY = int(0x80000000u);
const int BEST_KEY = 0x7fffffff;

#ifdef SMALLEST
const int FLIP = -1;
#else
const int FLIP = 0;
#endif

#ifdef INTEGER_ARITHMETIC
int key_of(int x, int nan_key) { return x ^ FLIP; }
int value_of(int key) { return key ^ FLIP; }
bool is_true(int x) { return x != 0; }
#else
int key_of(float x, int nan_key) {
  int magnitude = int(magnitude_bits(x));
  return is_nan(x) ? nan_key : (sign_bit(x) != 0u ? -magnitude : magnitude) ^ FLIP;
}

float value_of(int key) {
  int ordered = key ^ FLIP;
  return uintBitsToFloat(key == BEST_KEY ? NAN_BITS : uint(abs(ordered)) | uint(ordered) & SIGN_BIT);
}

bool is_true(float x) { return magnitude_bits(x) != 0u; }
#endif
