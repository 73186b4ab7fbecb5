#include "kernels/ops/binary/cpu_vectors.hpp"

#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/binary/cpu_vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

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
  static Vector equal(Vector a, Vector b) { return truth(hn::Eq(a, b)); }
  static Vector not_equal(Vector a, Vector b) { return truth(hn::Not(hn::Eq(a, b))); }
  static Vector less(Vector a, Vector b) { return truth(hn::Lt(a, b)); }
  static Vector less_equal(Vector a, Vector b) { return truth(at_most(a, b)); }
  static Vector both(Vector a, Vector b) { return truth(hn::And(nonzero(a), nonzero(b))); }
  static Vector either(Vector a, Vector b) { return truth(hn::Or(nonzero(a), nonzero(b))); }

  template <Vector (*formula)(Vector, Vector)>
  static std::size_t map(const T* a, const T* b, T* result, std::size_t count) {
    const Tag tag;
    std::size_t i = 0;
    for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
      hn::StoreU(formula(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i)), tag, result + i);
    }
    return i;
  }

  static std::size_t apply(BinaryKind kind, const T* a, const T* b, T* result, std::size_t count) {
    if constexpr (std::is_same_v<T, float>) {
      if (kind == BinaryKind::div) return map<div>(a, b, result, count);
      if (kind == BinaryKind::prelu) return map<prelu>(a, b, result, count);
    }
    switch (kind) {
      case BinaryKind::add:
        return map<add>(a, b, result, count);
      case BinaryKind::sub:
        return map<sub>(a, b, result, count);
      case BinaryKind::mul:
        return map<mul>(a, b, result, count);
      case BinaryKind::minimum:
        return map<minimum>(a, b, result, count);
      case BinaryKind::maximum:
        return map<maximum>(a, b, result, count);
      case BinaryKind::squared_difference:
        return map<squared_difference>(a, b, result, count);
      case BinaryKind::elu_grad:
        return map<elu_grad>(a, b, result, count);
      case BinaryKind::equal:
        return map<equal>(a, b, result, count);
      case BinaryKind::not_equal:
        return map<not_equal>(a, b, result, count);
      case BinaryKind::less:
        return map<less>(a, b, result, count);
      case BinaryKind::less_equal:
        return map<less_equal>(a, b, result, count);
      case BinaryKind::greater:
        return map<less>(b, a, result, count);
      case BinaryKind::greater_equal:
        return map<less_equal>(b, a, result, count);
      case BinaryKind::logical_and:
        return map<both>(a, b, result, count);
      case BinaryKind::logical_or:
        return map<either>(a, b, result, count);
      default:
        return 0;
    }
  }
};

std::size_t apply_to_floats(BinaryKind kind, const float* a, const float* b, float* result,
                            std::size_t count) {
  return VectorFormulas<float>::apply(kind, a, b, result, count);
}

std::size_t apply_to_integers(BinaryKind kind, const std::int32_t* a, const std::int32_t* b,
                              std::int32_t* result, std::size_t count) {
  return VectorFormulas<std::int32_t>::apply(kind, a, b, result, count);
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(apply_to_floats);
HWY_EXPORT(apply_to_integers);

std::size_t apply_to_vectors(BinaryKind kind, const float* a, const float* b, float* result,
                             std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(apply_to_floats)(kind, a, b, result, count);
}

std::size_t apply_to_vectors(BinaryKind kind, const std::int32_t* a, const std::int32_t* b,
                             std::int32_t* result, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(apply_to_integers)(kind, a, b, result, count);
}

}  // namespace vkdrift
#endif
