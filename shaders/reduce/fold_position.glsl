// arg_max and arg_min. NaN loses, and of equal values the first wins. A stage that is not the last
// also stores its winners' keys. The next one finds the highest of those, and looks its position up.
#include "reduce/keys.glsl"

#define partial ivec2  // a key and its step
#define IDENTITY ivec2(WORST_KEY, BEST_KEY)

SCALAR_OUTPUT(1, positions, int)
#ifdef LAST_STAGE
#define EARLIER_SLOT 2
#else
SCALAR_OUTPUT(2, keys, int)
#define EARLIER_SLOT 3
#endif
#ifndef FIRST_STAGE
SCALAR_INPUT(EARLIER_SLOT, earlier_positions, int)
#endif

partial combine(partial a, partial b) { return b.x > a.x || (b.x == a.x && b.y < a.y) ? b : a; }

partial fold_four(value4 terms, bvec4 valid, uvec4 steps) {
  partial best = IDENTITY;
  [[unroll]] for (int lane = 3; lane >= 0; --lane) {
    int key = key_of(terms[lane], WORST_KEY);
    if (valid[lane] && key >= best.x) best = ivec2(key, steps[lane]);
  }
  return best;
}

#ifdef SUBGROUPS
partial fold_subgroup(partial own) {
  int key = subgroupMax(own.x);
  return ivec2(key, subgroupMin(own.x == key ? own.y : BEST_KEY));
}
#endif

void emit(uint result, Window window, partial best) {
#ifdef FIRST_STAGE
  store_positions(result, int(window.start) + best.y);
#else
  store_positions(result, load_earlier_positions(window.first + uint(best.y) * push.inner));
#endif
#ifndef LAST_STAGE
  store_keys(result, best.x);
#endif
}
