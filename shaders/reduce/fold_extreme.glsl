// max and min, in which NaN wins, and any and all, which are the max and min of truth values.
#include "reduce/keys.glsl"

#define partial int
#define IDENTITY WORST_KEY
#define combine max
#define fold_subgroup subgroupMax

#if FOLD == TRUTH
SCALAR_OUTPUT(1, results, int)
int term_key(value x) { return int(is_true(x)) ^ FLIP; }
void emit(uint result, Window window, partial key) { store_results(result, key ^ FLIP); }
#else
SCALAR_OUTPUT(1, results, value)
int term_key(value x) { return key_of(x, BEST_KEY); }
void emit(uint result, Window window, partial key) { store_results(result, value_of(key)); }
#endif

partial fold_four(value4 terms, bvec4 valid, uvec4 steps) {
  ivec4 keys = ivec4(term_key(terms.x), term_key(terms.y), term_key(terms.z), term_key(terms.w));
  keys = mix(ivec4(WORST_KEY), keys, valid);
  return max(max(keys.x, keys.y), max(keys.z, keys.w));
}
