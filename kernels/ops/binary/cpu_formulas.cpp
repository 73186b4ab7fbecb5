#include "kernels/ops/binary/cpu_formulas.hpp"
#include "kernels/cpu/arithmetic.hpp"

#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <type_traits>

namespace vkdrift {
namespace {

using std::int32_t;
using std::uint32_t;

float floored_remainder(float a, float b) {
  const float remainder = std::fmod(a, b);
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

float floored_quotient(float a, float b) {
  const float remainder = std::fmod(a, b);
  if (std::isnan(remainder)) return a / b;
  const float truncated = std::nearbyint((a - remainder) / b);
  return remainder != 0 && (remainder < 0) != (b < 0) ? truncated - 1 : truncated;
}

int32_t plus(int32_t a, int32_t b) { return Arithmetic<DType::i32>::plus(a, b); }
int32_t times(int32_t a, int32_t b) { return Arithmetic<DType::i32>::times(a, b); }
int32_t minus(int32_t a, int32_t b) { return plus(a, times(b, -1)); }
float plus(float a, float b) { return a + b; }
float times(float a, float b) { return a * b; }
float minus(float a, float b) { return a - b; }

int32_t floored_quotient(int32_t a, int32_t b) {
  if (b == 0 || b == -1) return times(a, b);
  return a / b - static_cast<int32_t>(a % b != 0 && (a < 0) != (b < 0));
}

int32_t floored_remainder(int32_t a, int32_t b) {
  return b == 0 ? 0 : minus(a, times(b, floored_quotient(a, b)));
}

/// glibc's pow gives NaN for these two where the other operand is a signalling NaN.
float power(float base, float exponent) {
  return exponent == 0 || base == 1 ? 1 : std::pow(base, exponent);
}

int32_t power(int32_t base, int32_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  int32_t result = 1;
  for (auto bits = static_cast<uint32_t>(exponent); bits != 0; bits >>= 1U) {
    if ((bits & 1U) != 0) result = times(result, base);
    base = times(base, base);
  }
  return result;
}

template <typename T>
ScalarFormula<T> predicate(BinaryKind kind) {
  switch (kind) {
    case BinaryKind::equal:
      return [](T a, T b) { return static_cast<T>(a == b); };
    case BinaryKind::not_equal:
      return [](T a, T b) { return static_cast<T>(a != b); };
    case BinaryKind::less:
      return [](T a, T b) { return static_cast<T>(a < b); };
    case BinaryKind::less_equal:
      return [](T a, T b) { return static_cast<T>(a <= b); };
    case BinaryKind::greater:
      return [](T a, T b) { return static_cast<T>(a > b); };
    case BinaryKind::greater_equal:
      return [](T a, T b) { return static_cast<T>(a >= b); };
    case BinaryKind::logical_and:
      return [](T a, T b) { return static_cast<T>(a != 0 && b != 0); };
    case BinaryKind::logical_or:
      return [](T a, T b) { return static_cast<T>(a != 0 || b != 0); };
    default:
      throw std::logic_error("a binary op has no CPU formula");
  }
}

template <typename T>
ScalarFormula<T> scalar_formula(BinaryKind kind) {
  if constexpr (std::is_same_v<T, float>) {
    if (kind == BinaryKind::div) return [](T a, T b) { return a / b; };
    if (kind == BinaryKind::atan2) return [](T a, T b) { return std::atan2(a, b); };
    if (kind == BinaryKind::prelu) return [](T x, T alpha) { return x < 0 ? x * alpha : x; };
  }
  switch (kind) {
    case BinaryKind::add:
      return plus;
    case BinaryKind::sub:
      return minus;
    case BinaryKind::mul:
      return times;
    case BinaryKind::floor_div:
      return floored_quotient;
    case BinaryKind::mod:
      return floored_remainder;
    case BinaryKind::pow:
      return power;
    case BinaryKind::minimum:
      return [](T a, T b) { return a < b || std::isnan(a) ? a : b; };
    case BinaryKind::maximum:
      return [](T a, T b) { return a > b || std::isnan(a) ? a : b; };
    case BinaryKind::squared_difference:
      return [](T a, T b) { return times(minus(a, b), minus(a, b)); };
    case BinaryKind::elu_grad:
      return [](T dy, T y) { return y >= 0 ? dy : times(dy, plus(y, T{1})); };
    default:
      return predicate<T>(kind);
  }
}

/// The ops with more than one step, which half arithmetic rounds in between. Null for the others.
ScalarFormula<float> half_formula(BinaryKind kind) {
  if (kind == BinaryKind::squared_difference) {
    return [](float a, float b) { return round_to_half(a - b) * round_to_half(a - b); };
  }
  if (kind == BinaryKind::elu_grad) {
    return [](float dy, float y) { return y >= 0 ? dy : dy * round_to_half(y + 1); };
  }
  return nullptr;
}

}  // namespace

template <typename T>
CpuFormula<T>::CpuFormula(BinaryKind kind, [[maybe_unused]] DType arithmetic)
    : kind_(kind), scalar_(scalar_formula<T>(kind)) {
  if constexpr (std::is_same_v<T, float>) {
    if (arithmetic == DType::f16 && half_formula(kind) != nullptr) {
      scalar_ = half_formula(kind);
      rounds_steps_ = true;
    }
  }
}

template <typename T>
void CpuFormula<T>::operator()(BinaryArrays<T> arrays) const {
  arrays.rounds_steps = rounds_steps_;
  const bool divides =
      kind_ == BinaryKind::atan2 || kind_ == BinaryKind::mod || kind_ == BinaryKind::floor_div;
  const std::size_t done =
      divides ? quotients(kind_, arrays, scalar_) : apply_to_vectors(kind_, arrays);
  for (std::size_t i = done; i < arrays.count; ++i)
    arrays.result[i] = scalar_(arrays.a[i], arrays.b[i]);
}

template class CpuFormula<float>;
template class CpuFormula<std::int32_t>;

}  // namespace vkdrift
