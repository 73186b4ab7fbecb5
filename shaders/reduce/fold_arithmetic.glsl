// Sums and products. STAGED ones stay in the arithmetic format, in a fixed order. The tuned ones
// take four terms in that format, and keep their totals in f32.
#if defined(STAGED) || defined(INTEGER_ARITHMETIC)
#define partial value
#else
#define partial float
#endif

#if FOLD == SUM
#define IDENTITY partial(0)
#define WITH +
#define fold_subgroup subgroupAdd
#else
#define IDENTITY partial(1)
#define WITH *
#define fold_subgroup subgroupMul
#endif

SCALAR_OUTPUT(1, results, partial)

partial combine(partial a, partial b) {
  precise partial both = a WITH b;
  return both;
}

partial fold_four(value4 terms, bvec4 valid, uvec4 steps) {
  precise value4 t = mix(value4(IDENTITY), terms, valid);
#if defined(STAGED)
#ifdef SCALE_TERMS
  t = value4(vec4(t) * push.term_scale);
#endif
  precise partial four = t.x WITH t.y WITH t.z WITH t.w;
#elif defined(SCALE_TERMS)
  t *= value(0.25);  // their mean cannot overflow
  precise partial four = float((t.x + t.y) + (t.z + t.w)) * (4.0 * push.term_scale);
#else
  precise partial four = partial((t.x WITH t.y) WITH (t.z WITH t.w));
#endif
  return four;
}

void emit(uint result, Window window, partial total) {
#if !defined(STAGED) && !defined(INTEGER_ARITHMETIC)
  total *= push.result_scale;
#endif
  store_results(result, total);
}
