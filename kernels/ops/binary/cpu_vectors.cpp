#include "kernels/ops/binary/cpu_vectors.hpp"

#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/binary/cpu_vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_arithmetic-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {

template <typename T>
struct VectorFormulas {
  using Tag = hn::ScalableTag<T>;
  using Vector = hn::Vec<Tag>;
  using Mask = hn::Mask<Tag>;

  static Vector constant(T value) { return hn::Set(Tag(), value); }
  static Vector truth(Mask mask) { return hn::IfThenElseZero(mask, constant(1)); }
  static Mask nonzero(Vector v) { return hn::Not(hn::Eq(v, constant(0))); }
  static Mask is_nan(Vector v) { return hn::Not(hn::Eq(v, v)); }
  static Mask at_most(Vector a, Vector b) { return hn::Or(hn::Lt(a, b), hn::Eq(a, b)); }

  static Vector add(Vector a, Vector b) { return hn::Add(a, b); }
  static Vector sub(Vector a, Vector b) { return hn::Sub(a, b); }
  static Vector mul(Vector a, Vector b) { return hn::Mul(a, b); }
  static Vector div(Vector a, Vector b) { return hn::Div(a, b); }
  static Vector minimum(Vector a, Vector b) {
    return hn::IfThenElse(hn::Or(hn::Lt(a, b), is_nan(a)), a, b);
  }
  static Vector maximum(Vector a, Vector b) {
    return hn::IfThenElse(hn::Or(hn::Lt(b, a), is_nan(a)), a, b);
  }
  static Vector squared_difference(Vector a, Vector b) { return mul(sub(a, b), sub(a, b)); }
  static Vector prelu(Vector x, Vector alpha) {
    return hn::IfThenElse(hn::Lt(x, constant(0)), mul(x, alpha), x);
  }
  static Vector elu_grad(Vector dy, Vector y) {
    return hn::IfThenElse(at_most(constant(0), y), dy, mul(dy, add(y, constant(1))));
  }
  static Vector half_squared_difference(Vector a, Vector b) {
    const Vector difference = rounded<true>(Tag(), sub(a, b));
    return mul(difference, difference);
  }
  static Vector half_elu_grad(Vector dy, Vector y) {
    return hn::IfThenElse(at_most(constant(0), y), dy, mul(dy, plus<true>(Tag(), y, constant(1))));
  }
  /// Of integers. A negative exponent leaves 0, unless the base is 1 or -1.
  static Vector power(Vector base, Vector exponent) {
    const Mask is_negative = hn::Lt(exponent, constant(0));
    const Mask is_unit = hn::Or(hn::Eq(base, constant(1)), hn::Eq(base, constant(-1)));
    Vector result = hn::IfThenZeroElse(hn::AndNot(is_unit, is_negative), constant(1));
    exponent = hn::IfThenElse(is_negative, hn::And(exponent, constant(1)), exponent);
    for (; !hn::AllFalse(Tag(), nonzero(exponent)); exponent = hn::ShiftRight<1>(exponent)) {
      result = hn::IfThenElse(hn::TestBit(exponent, constant(1)), times<false>(Tag(), result, base),
                              result);
      base = times<false>(Tag(), base, base);
    }
    return result;
  }
  static Vector equal(Vector a, Vector b) { return truth(hn::Eq(a, b)); }
  static Vector not_equal(Vector a, Vector b) { return truth(hn::Not(hn::Eq(a, b))); }
  static Vector less(Vector a, Vector b) { return truth(hn::Lt(a, b)); }
  static Vector less_equal(Vector a, Vector b) { return truth(at_most(a, b)); }
  static Vector both(Vector a, Vector b) { return truth(hn::And(nonzero(a), nonzero(b))); }
  static Vector either(Vector a, Vector b) { return truth(hn::Or(nonzero(a), nonzero(b))); }

  template <Vector (*formula)(Vector, Vector)>
  static std::size_t map(BinaryArrays<T> arrays) {
    const Tag tag;
    std::size_t i = 0;
    for (; i + hn::Lanes(tag) <= arrays.count; i += hn::Lanes(tag)) {
      const Vector result = formula(hn::LoadU(tag, arrays.a + i), hn::LoadU(tag, arrays.b + i));
      arrays.streams ? hn::Stream(result, tag, arrays.result + i)
                     : hn::StoreU(result, tag, arrays.result + i);
    }
    return i;
  }

#ifdef VKDRIFT_NATIVE_HALF
  template <Vector (*formula)(Vector, Vector)>
  static std::size_t map(BinaryArrays<Half> arrays) {
    const Tag tag;
    const hn::Rebind<hwy::float16_t, Tag> narrow;
    const auto* a = reinterpret_cast<const hwy::float16_t*>(arrays.a);
    const auto* b = reinterpret_cast<const hwy::float16_t*>(arrays.b);
    auto* results = reinterpret_cast<hwy::float16_t*>(arrays.result);
    std::size_t i = 0;
    for (; i + hn::Lanes(tag) <= arrays.count; i += hn::Lanes(tag)) {
      const Vector result = formula(hn::PromoteTo(tag, hn::LoadU(narrow, a + i)),
                                    hn::PromoteTo(tag, hn::LoadU(narrow, b + i)));
      hn::StoreU(hn::DemoteTo(narrow, result), narrow, results + i);
    }
    return i;
  }
#endif

  template <typename Stored>
  static std::size_t apply(BinaryKind kind, BinaryArrays<Stored> arrays) {
    if (kind == BinaryKind::greater || kind == BinaryKind::greater_equal)
      std::swap(arrays.a, arrays.b);
    if constexpr (std::is_same_v<T, float>) {
      if (kind == BinaryKind::div) return map<div>(arrays);
      if (kind == BinaryKind::prelu) return map<prelu>(arrays);
      if (arrays.rounds_steps)
        return kind == BinaryKind::elu_grad ? map<half_elu_grad>(arrays)
                                            : map<half_squared_difference>(arrays);
    } else {
      if (kind == BinaryKind::pow) return map<power>(arrays);
    }
    switch (kind) {
      case BinaryKind::add:
        return map<add>(arrays);
      case BinaryKind::sub:
        return map<sub>(arrays);
      case BinaryKind::mul:
        return map<mul>(arrays);
      case BinaryKind::minimum:
        return map<minimum>(arrays);
      case BinaryKind::maximum:
        return map<maximum>(arrays);
      case BinaryKind::squared_difference:
        return map<squared_difference>(arrays);
      case BinaryKind::elu_grad:
        return map<elu_grad>(arrays);
      case BinaryKind::equal:
        return map<equal>(arrays);
      case BinaryKind::not_equal:
        return map<not_equal>(arrays);
      case BinaryKind::less:
      case BinaryKind::greater:
        return map<less>(arrays);
      case BinaryKind::less_equal:
      case BinaryKind::greater_equal:
        return map<less_equal>(arrays);
      case BinaryKind::logical_and:
        return map<both>(arrays);
      case BinaryKind::logical_or:
        return map<either>(arrays);
      default:
        return 0;
    }
  }
};

constexpr auto& apply_to_floats = VectorFormulas<float>::apply<float>;
constexpr auto& apply_to_integers = VectorFormulas<std::int32_t>::apply<std::int32_t>;
#ifdef VKDRIFT_NATIVE_HALF
constexpr auto& apply_to_halves = VectorFormulas<float>::apply<Half>;
#else
std::size_t apply_to_halves(BinaryKind /*kind*/, BinaryArrays<Half> /*arrays*/) { return 0; }
#endif

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(apply_to_floats);
HWY_EXPORT(apply_to_halves);
HWY_EXPORT(apply_to_integers);

std::size_t apply_to_vectors(BinaryKind kind, const BinaryArrays<float>& arrays) {
  if (kind != BinaryKind::pow) return HWY_DYNAMIC_DISPATCH(apply_to_floats)(kind, arrays);
  powers(arrays.a, arrays.b, arrays.result, arrays.count);
  return arrays.count;
}

std::size_t apply_to_vectors(BinaryKind kind, const BinaryArrays<Half>& arrays) {
  return HWY_DYNAMIC_DISPATCH(apply_to_halves)(kind, arrays);
}

std::size_t apply_to_vectors(BinaryKind kind, const BinaryArrays<std::int32_t>& arrays) {
  return HWY_DYNAMIC_DISPATCH(apply_to_integers)(kind, arrays);
}

}  // namespace vkdrift
#endif
