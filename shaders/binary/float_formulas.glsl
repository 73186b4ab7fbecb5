// The binary ops on floats. Those that no GPU has a half instruction for widen to f32.
#include "include/arctangent.glsl"
#include "include/divide.glsl"
#include "include/power.glsl"

bool ordered(value a, value b) { return !is_nan(float(a)) && !is_nan(float(b)); }
bool truth(value x) { return is_nan(float(x)) || x != value(0); }
value either_nan(value a, value b) { return is_nan(float(a)) ? a : b; }

value op_div(value a, value b) { return value(divide(float(a), float(b))); }
value op_floor_div(value a, value b) { return value(floored_quotient(float(a), float(b))); }
value op_mod(value a, value b) { return value(floored_remainder(float(a), float(b))); }
value op_pow(value a, value b) { return value(power(float(a), float(b))); }
value op_atan2(value a, value b) { return value(arctangent(float(a), float(b))); }
value op_minimum(value a, value b) { return ordered(a, b) ? min(a, b) : either_nan(a, b); }
value op_maximum(value a, value b) { return ordered(a, b) ? max(a, b) : either_nan(a, b); }
value op_prelu(value x, value alpha) { return x < value(0) ? x * alpha : x; }

// The hazards.
#define builtin_pow(a, b) pow(a, b)
#define builtin_atan2(a, b) atan(a, b)
#define builtin_mod(a, b) mod(a, b)
#define builtin_minimum(a, b) min(a, b)
#define builtin_maximum(a, b) max(a, b)
