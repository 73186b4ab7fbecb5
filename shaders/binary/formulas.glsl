// One function per binary op, of which FORMULA names one. A bool result is 0 or 1.
#ifdef INTEGER_ARITHMETIC
#include "binary/integer_formulas.glsl"
#else
#include "binary/float_formulas.glsl"
#endif

value op_add(value a, value b) { return a + b; }
value op_sub(value a, value b) { return a - b; }
value op_mul(value a, value b) { return a * b; }

value op_squared_difference(value a, value b) {
  precise value square = (a - b) * (a - b);
  return square;
}

value op_elu_grad(value dy, value y) {
  precise value below_zero = dy * (y + value(1));
  return ordered(y, y) && y >= value(0) ? dy : below_zero;
}

value op_equal(value a, value b) { return value(ordered(a, b) && a == b); }
value op_not_equal(value a, value b) { return value(!ordered(a, b) || a != b); }
value op_less(value a, value b) { return value(ordered(a, b) && a < b); }
value op_less_equal(value a, value b) { return value(ordered(a, b) && a <= b); }
value op_greater(value a, value b) { return op_less(b, a); }
value op_greater_equal(value a, value b) { return op_less_equal(b, a); }
value op_logical_and(value a, value b) { return value(truth(a) && truth(b)); }
value op_logical_or(value a, value b) { return value(truth(a) || truth(b)); }

// Lane by lane, so that a NaN stays in its own.
value4 apply_to_lanes(value4 a, value4 b) {
  return value4(FORMULA(a.x, b.x), FORMULA(a.y, b.y), FORMULA(a.z, b.z), FORMULA(a.w, b.w));
}
