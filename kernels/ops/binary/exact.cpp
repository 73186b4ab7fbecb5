#include "kernels/ops/binary/reference.hpp"

#include <cmath>
#include <cstdint>

namespace vkdrift {
namespace {

double floor_div(double a, double b) {
  // A quotient that is zero only because b is infinite still lies to one side of zero.
  const bool just_below_zero = std::isinf(b) && std::isfinite(a) && a * b < 0;
  return just_below_zero ? -1 : std::floor(a / b);
}

double mod(double a, double b) {
  const double truncated = std::fmod(a, b);
  return truncated * b < 0 ? truncated + b : truncated;
}

bool holds(BinaryKind kind, double a, double b) {
  switch (kind) {
    case BinaryKind::equal:
      return a == b;
    case BinaryKind::not_equal:
      return a != b;
    case BinaryKind::less:
      return a < b;
    case BinaryKind::less_equal:
      return a <= b;
    case BinaryKind::greater:
      return a > b;
    case BinaryKind::greater_equal:
      return a >= b;
    case BinaryKind::logical_and:
      return a != 0 && b != 0;
    default:
      return a != 0 || b != 0;
  }
}

/// Modulo 2^64, whose low half is the result modulo 2^32.
std::uint64_t wrapping_power(std::uint64_t base, std::uint64_t exponent) {
  if (exponent == 0) return 1;
  const std::uint64_t root = wrapping_power(base, exponent / 2);
  return root * root * (exponent % 2 == 1 ? base : 1);
}

std::uint64_t bits_of(double integer) {
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(integer));
}

double wrap(std::uint64_t bits) { return static_cast<std::int32_t>(bits); }

}  // namespace

double exact_real(BinaryKind kind, double a, double b) {
  switch (kind) {
    case BinaryKind::add:
      return a + b;
    case BinaryKind::sub:
      return a - b;
    case BinaryKind::mul:
      return a * b;
    case BinaryKind::div:
      return a / b;
    case BinaryKind::floor_div:
      return floor_div(a, b);
    case BinaryKind::mod:
      return mod(a, b);
    case BinaryKind::pow:
      return std::pow(a, b);
    case BinaryKind::minimum:
      return std::isunordered(a, b) ? NAN : std::fmin(a, b);
    case BinaryKind::maximum:
      return std::isunordered(a, b) ? NAN : std::fmax(a, b);
    case BinaryKind::squared_difference:
      return (a - b) * (a - b);
    case BinaryKind::atan2:
      return std::atan2(a, b);
    case BinaryKind::prelu:
      return a < 0 ? a * b : a;
    case BinaryKind::elu_grad:
      return b >= 0 ? a : a * (b + 1);
    default:
      return holds(kind, a, b) ? 1 : 0;
  }
}

double exact_integer(BinaryKind kind, double a, double b) {
  // Products can outgrow f64's 53 bits; all else is exact in it.
  switch (kind) {
    case BinaryKind::mul:
      return wrap(bits_of(a) * bits_of(b));
    case BinaryKind::squared_difference:
      return wrap(bits_of(a - b) * bits_of(a - b));
    case BinaryKind::elu_grad:
      return b >= 0 ? a : wrap(bits_of(a) * bits_of(b + 1));
    case BinaryKind::pow:
      return b < 0 && std::abs(a) != 1 ? 0 : wrap(wrapping_power(bits_of(a), bits_of(std::abs(b))));
    case BinaryKind::floor_div:
    case BinaryKind::mod:
      if (b == 0) return 0;
      break;
    default:
      break;
  }
  return wrap(bits_of(exact_real(kind, a, b)));
}

}  // namespace vkdrift
