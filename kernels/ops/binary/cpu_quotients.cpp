#include "kernels/ops/binary/cpu_vectors.hpp"

#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/binary/cpu_quotients.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// NaN where both are tiny or one is huge.
HWY_INLINE math::Vector arctangent(math::Vector y, math::Vector x) {
  using math::constant;
  constexpr float eighth_turn = std::numbers::pi_v<float> / 4;
  const auto is_steep = hn::Gt(hn::Abs(y), hn::Abs(x));
  const auto low = hn::IfThenElse(is_steep, hn::Abs(x), hn::Abs(y));
  const auto high = hn::IfThenElse(is_steep, hn::Abs(y), hn::Abs(x));
  // Past tan(π/8), the angle is taken from the diagonal.
  const auto is_wide = hn::Gt(hn::Mul(low, constant(2.41421356F)), high);
  const auto t = hn::Div(hn::Sub(low, hn::IfThenElseZero(is_wide, high)),
                         hn::Add(high, hn::IfThenElseZero(is_wide, low)));
  const auto z = hn::Mul(t, t);
  const auto fit = math::series(z, -0.333329529F, 0.199778825F, -0.13879329F, 0.0805849656F);
  auto angle = hn::Add(hn::MulAdd(hn::Mul(t, z), fit, t),
                       hn::IfThenElseZero(is_wide, constant(eighth_turn)));
  angle = hn::IfThenElse(is_steep, hn::Sub(constant(2 * eighth_turn), angle), angle);
  angle = math::if_negative(x, hn::Sub(constant(4 * eighth_turn), angle), angle);
  return hn::IfThenElse(hn::And(hn::Gt(high, constant(1e-30F)), hn::Lt(high, constant(1e38F))),
                        hn::CopySign(angle, y), constant(NAN));
}

std::size_t arctangents(const BinaryArrays<float>& arrays, ScalarFormula<float> scalar) {
  const math::Tag tag;
  std::size_t i = 0;
  for (; i + hn::Lanes(tag) <= arrays.count; i += hn::Lanes(tag)) {
    const auto angle = arctangent(hn::LoadU(tag, arrays.a + i), hn::LoadU(tag, arrays.b + i));
    hn::StoreU(angle, tag, arrays.result + i);
    if (hn::AllFalse(tag, hn::IsNaN(angle))) continue;
    for (std::size_t j = i; j < i + hn::Lanes(tag); ++j) {
      if (std::isnan(arrays.result[j])) arrays.result[j] = scalar(arrays.a[j], arrays.b[j]);
    }
  }
  return i;
}

#if HWY_HAVE_FLOAT64
/// In f64, where a quotient below `limit` cannot round to a whole number that it is not, and the
/// product with its floor is exact.
template <typename T>
std::size_t floored_divisions(bool wants_remainder, const BinaryArrays<T>& arrays,
                              ScalarFormula<T> scalar) {
  constexpr double limit = hwy::IsFloat<T>() ? 0x1p22 : 0x1p31;
  const hn::ScalableTag<double> tag;
  const hn::Rebind<T, decltype(tag)> narrow;
  std::size_t i = 0;
  for (; i + hn::Lanes(tag) <= arrays.count; i += hn::Lanes(tag)) {
    const auto a = hn::PromoteTo(tag, hn::LoadU(narrow, arrays.a + i));
    const auto b = hn::PromoteTo(tag, hn::LoadU(narrow, arrays.b + i));
    const auto quotient = hn::Floor(hn::Div(a, b));
    if (hn::AllTrue(tag,
                    hn::And(hn::Lt(hn::Abs(quotient), hn::Set(tag, limit)), hn::IsFinite(b)))) {
      const auto result = wants_remainder ? hn::NegMulAdd(quotient, b, a) : quotient;
      hn::StoreU(hn::DemoteTo(narrow, result), narrow, arrays.result + i);
      continue;
    }
    for (std::size_t j = i; j < i + hn::Lanes(tag); ++j)
      arrays.result[j] = scalar(arrays.a[j], arrays.b[j]);
  }
  return i;
}
#else
template <typename T>
std::size_t floored_divisions(bool, const BinaryArrays<T>&, ScalarFormula<T>) {
  return 0;
}
#endif

constexpr auto& divide_floats = floored_divisions<float>;
constexpr auto& divide_integers = floored_divisions<std::int32_t>;

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(arctangents);
HWY_EXPORT(divide_floats);
HWY_EXPORT(divide_integers);

std::size_t quotients(BinaryKind kind, const BinaryArrays<float>& arrays,
                      ScalarFormula<float> scalar) {
  if (kind == BinaryKind::atan2) return HWY_DYNAMIC_DISPATCH(arctangents)(arrays, scalar);
  return HWY_DYNAMIC_DISPATCH(divide_floats)(kind == BinaryKind::mod, arrays, scalar);
}

std::size_t quotients(BinaryKind kind, const BinaryArrays<std::int32_t>& arrays,
                      ScalarFormula<std::int32_t> scalar) {
  return HWY_DYNAMIC_DISPATCH(divide_integers)(kind == BinaryKind::mod, arrays, scalar);
}

}  // namespace vkdrift
#endif
