// The binary ops on i32. Signed division is undefined for a zero divisor and for INT_MIN / -1,
// and % for any negative operand, so both work on unsigned magnitudes.

bool ordered(int a, int b) { return true; }
bool truth(int x) { return x != 0; }
uint magnitude(int x) { return x < 0 ? 0u - uint(x) : uint(x); }

int op_floor_div(int a, int b) {
  uint divisor = max(magnitude(b), 1u);
  bool negative = (a < 0) != (b < 0);
  uint quotient = (magnitude(a) + (negative ? divisor - 1u : 0u)) / divisor;
  return b == 0 ? 0 : int(negative ? 0u - quotient : quotient);
}

int op_mod(int a, int b) { return b == 0 ? 0 : a - b * op_floor_div(a, b); }

int op_pow(int base, int exponent) {
  if (exponent < 0 && magnitude(base) != 1u) return 0;
  int result = 1;
  for (uint bits = magnitude(exponent); bits != 0u; bits >>= 1) {
    if ((bits & 1u) != 0u) result *= base;
    base *= base;
  }
  return result;
}

int op_minimum(int a, int b) { return min(a, b); }
int op_maximum(int a, int b) { return max(a, b); }

// The hazards.
#define builtin_mod(a, b) (a % (b == 0 ? 1 : b))
#define builtin_minimum(a, b) min(a, b)
#define builtin_maximum(a, b) max(a, b)
