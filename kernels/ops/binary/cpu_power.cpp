#include "kernels/ops/binary/cpu_vectors.hpp"

#include <cmath>
#include <numbers>

#include "kernels/cpu/blocks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/binary/cpu_power.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_arithmetic-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {

// Highway's emulated targets narrow an infinity to the largest float.
#if HWY_HAVE_FLOAT64 && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
// 2^(b log2 a) in f64, whose spare bits absorb the exponent's magnification. Each step has a loop
// of its own, since one long chain of dependent operations would leave the processor idle.

using Doubles = hn::ScalableTag<double>;
using Floats = hn::Rebind<float, Doubles>;
using Bits = hn::RebindToUnsigned<Doubles>;

/// Adding it rounds to a whole number, which then stands in the low bits.
constexpr double shifter = 0x1.8p52;

HWY_INLINE hn::Vec<Doubles> log2_of(hn::Vec<Doubles> x) {
  const Doubles tag;
  const Bits bits;
  constexpr std::uint64_t one = 0x3ff0'0000'0000'0000U;
  constexpr std::uint64_t root_of_half = 0x3fe6'a09e'667f'3bcdU;
  const auto biased =
      hn::ShiftRight<52>(hn::Add(hn::BitCast(bits, x), hn::Set(bits, one - root_of_half)));
  const auto mantissa = hn::BitCast(
      tag, hn::Add(hn::Sub(hn::BitCast(bits, x), hn::ShiftLeft<52>(biased)), hn::Set(bits, one)));
  const auto exponent = hn::Sub(hn::Or(hn::BitCast(tag, biased), hn::Set(tag, shifter)),
                                hn::Set(tag, shifter + 1023));
  // log m = 2 atanh s
  const auto s = hn::Div(hn::Sub(mantissa, hn::Set(tag, 1)), hn::Add(mantissa, hn::Set(tag, 1)));
  constexpr double k = 2 * std::numbers::log2e;
  return hn::Add(exponent, hn::Mul(s, polynomial(tag, hn::Mul(s, s), k, k / 3, k / 5, k / 7, k / 9,
                                                 k / 11, k / 13)));
}

HWY_INLINE hn::Vec<Doubles> exp2_of(hn::Vec<Doubles> x) {
  const Doubles tag;
  const Bits bits;
  x = hn::Clamp(x, hn::Set(tag, -200), hn::Set(tag, 200));
  const auto shifted = hn::Add(x, hn::Set(tag, shifter));
  const auto rest =
      hn::Mul(hn::Sub(x, hn::Sub(shifted, hn::Set(tag, shifter))), hn::Set(tag, std::numbers::ln2));
  const auto series = polynomial(tag, rest, 1.0, 1.0, 1 / 2.0, 1 / 6.0, 1 / 24.0, 1 / 120.0,
                                 1 / 720.0, 1 / 5040.0, 1 / 40320.0);
  return hn::BitCast(
      tag, hn::Add(hn::BitCast(bits, series), hn::ShiftLeft<52>(hn::BitCast(bits, shifted))));
}

/// Right for finite operands and a base that is not 0. Returns how many it did.
std::size_t powers_of_magnitudes(const float* a, const float* b, float* results,
                                 std::size_t count) {
  const Doubles tag;
  const Floats narrow;
  Block<double> logs;
  count -= count % hn::Lanes(tag);
  for (std::size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const auto base = hn::PromoteTo(tag, hn::Abs(hn::LoadU(narrow, a + i)));
    hn::StoreU(hn::Mul(log2_of(base), hn::PromoteTo(tag, hn::LoadU(narrow, b + i))), tag, &logs[i]);
  }
  for (std::size_t i = 0; i < count; i += hn::Lanes(tag))
    hn::StoreU(hn::DemoteTo(narrow, exp2_of(hn::LoadU(tag, &logs[i]))), narrow, results + i);
  return count;
}
#else
std::size_t powers_of_magnitudes(const float*, const float*, float*, std::size_t) { return 0; }
#endif

HWY_INLINE float power(double base, double exponent) {
  return static_cast<float>(std::pow(base, exponent));
}

/// Gives a negative base its sign, and leaves zeros, infinities and NaN to the C library.
template <typename Tag>
HWY_INLINE void settle_corners(Tag tag, const float* a, const float* b, float* results) {
  const auto base = hn::LoadU(tag, a);
  const auto exponent = hn::LoadU(tag, b);
  const auto infinity = hn::Set(tag, HUGE_VALF);
  const auto is_finite =
      hn::And(hn::Lt(hn::Abs(base), infinity), hn::Lt(hn::Abs(exponent), infinity));
  if (hn::AllTrue(tag, hn::And(is_finite, hn::Gt(base, hn::Zero(tag))))) return;

  const auto half = hn::Mul(exponent, hn::Set(tag, 0.5F));
  const auto magnitude = hn::LoadU(tag, results);
  const auto of_negative =
      hn::IfThenElse(hn::Eq(hn::Floor(exponent), exponent),
                     hn::IfThenElse(hn::Eq(hn::Floor(half), half), magnitude, hn::Neg(magnitude)),
                     hn::Set(tag, NAN));
  hn::StoreU(hn::IfThenElse(hn::Lt(base, hn::Zero(tag)), of_negative, magnitude), tag, results);
  if (hn::AllTrue(tag, hn::AndNot(hn::Eq(base, hn::Zero(tag)), is_finite))) return;
  for (std::size_t i = 0; i < hn::Lanes(tag); ++i) {
    if (a[i] == 0 || !std::isfinite(a[i]) || !std::isfinite(b[i])) results[i] = power(a[i], b[i]);
  }
}

void block_of_powers(const float* a, const float* b, float* results, std::size_t count) {
  const hn::ScalableTag<float> tag;
  const std::size_t done = powers_of_magnitudes(a, b, results, count - count % hn::Lanes(tag));
  for (std::size_t i = 0; i < done; i += hn::Lanes(tag))
    settle_corners(tag, a + i, b + i, results + i);
  for (std::size_t i = done; i < count; ++i) results[i] = power(a[i], b[i]);
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(block_of_powers);

void powers(const float* bases, const float* exponents, float* results, std::size_t count) {
  for_each_block(0, count, [&](std::size_t first, std::size_t size) {
    HWY_DYNAMIC_DISPATCH(block_of_powers)(bases + first, exponents + first, results + first, size);
  });
}

}  // namespace vkdrift
#endif
