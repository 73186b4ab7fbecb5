#include "kernels/ops/unary/cpu_vectors.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/unary/cpu_vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE::math {

// The forms and fits are those of shaders/include/activations.glsl.

HWY_INLINE Vector minus_size(Vector x) { return hn::Or(x, constant(-0.0F)); }
HWY_INLINE Vector sqrt(Vector x) { return hn::Sqrt(x); }
HWY_INLINE Vector rsqrt(Vector x) { return hn::Div(constant(1), hn::Sqrt(x)); }

HWY_INLINE Vector tanh(Vector x) {
  const Vector grown = expm1(hn::Mul(at_most(10, hn::Abs(x)), constant(2)));
  return hn::CopySignToAbs(hn::Div(grown, hn::Add(grown, constant(2))), x);
}

HWY_INLINE Vector sigmoid(Vector x) {
  const Vector small = decay(minus_size(x));
  return hn::Div(if_negative(x, small, constant(1)), hn::Add(small, constant(1)));
}

HWY_INLINE Vector softplus(Vector x) {
  return hn::Add(at_least(0, x), log1p(decay(minus_size(x))));
}

/// x times the sigmoid of a gate that has x's sign.
HWY_INLINE Vector gated(Vector x, Vector minus_gate_size) {
  const Vector raised = raised_decay(minus_gate_size);
  return hn::Div(if_negative(x, lowered(hn::Mul(at_least(-120, x), raised)), x),
                 hn::MulAdd(raised, constant(0x1p-64F), constant(1)));
}

HWY_INLINE Vector silu(Vector x) { return gated(x, minus_size(x)); }

HWY_INLINE Vector gelu_tanh(Vector x) {
  return gated(x, hn::Mul(minus_size(x), series(hn::Mul(x, x), 1.59576912F, 0.0713548163F)));
}

/// 2^64 times the normal distribution's tail beyond a.
HWY_INLINE Vector raised_tail(Vector a) {
  const Vector t = hn::Div(constant(4), hn::Add(a, constant(4)));
  const Vector fit = series(hn::Sub(t, constant(0.5F)), 1.888212835e-1F, 3.039482830e-1F,
                            3.871370030e-1F, 3.730479648e-1F, 2.416093369e-1F, 6.017905913e-2F,
                            -5.607628058e-2F, -5.016179324e-2F, 1.063745034e-2F, 1.775770931e-2F);
  const Vector half = hn::Mul(a, constant(-0.5F));
  const Vector exponent = hn::Mul(half, a);
  // A fused product recovers what the square lost.
  const Vector mended = hn::MulAdd(t, hn::MulSub(half, a, exponent), t);
  return hn::Mul(hn::Mul(mended, fit), raised_decay(exponent));
}

HWY_INLINE Vector erf(Vector x) {
  const Vector a = at_most(5, hn::Abs(x));
  const Vector near =
      hn::MulAdd(a,
                 series(hn::Mul(a, a), 0.128379166F, -3.761262557e-1F, 1.128358225e-1F,
                        -2.685369110e-2F, 5.188098890e-3F, -8.008189330e-4F, 7.847259150e-5F),
                 a);
  const Vector far = hn::NegMulAdd(raised_tail(hn::Mul(a, constant(1.41421356F))),
                                   constant(0x1p-63F), constant(1));
  return hn::CopySignToAbs(hn::IfThenElse(hn::Lt(a, constant(1)), near, far), x);
}

HWY_INLINE Vector gelu(Vector x) {
  const Vector a = at_most(15, hn::Abs(x));
  return hn::NegMulAdd(hn::Mul(a, raised_tail(a)), constant(0x1p-64F), at_least(0, x));
}

/// The sine of x and so many quarter turns. NaN where x is too large to be reduced here.
template <std::uint32_t quarters>
HWY_INLINE Vector sine(Vector x) {
  const Vector shifted = hn::MulAdd(x, constant(0.636619772F), constant(shifter));
  const Vector n = hn::Sub(shifted, constant(shifter));
  // π/2 in parts of 11 bits, whose products with an n of 13 bits are exact.
  Vector r = x;
#pragma GCC unroll 5
  for (const float part : {0x1.92p0F, 0x1.fb4p-12F, 0x1.444p-24F, 0x1.68cp-39F, 0x1.1a6264p-54F})
    r = hn::NegMulAdd(n, constant(part), r);
  const Vector z = hn::Mul(r, r);
  const Vector odd =
      hn::MulAdd(hn::Mul(r, z), series(z, -0.166666552F, 0.00833216682F, -0.000195156565F), r);
  const Vector even = series(z, 1.0F, -0.5F, 0.0416666456F, -0.00138873525F, 2.44366092e-05F);
  const Bits quadrant = hn::Add(bits_of(shifted), word(quarters));
  const Vector result =
      hn::Xor(hn::IfThenElse(hn::RebindMask(Tag(), hn::TestBit(quadrant, word(1))), even, odd),
              from_bits(hn::ShiftLeft<31>(hn::ShiftRight<1>(quadrant))));
  return hn::IfThenElse(hn::Lt(hn::Abs(x), constant(12800)), result, constant(NAN));
}

/// For less than a vector.
HWY_NOINLINE void map_padded(ArrayFunction function, const float* x, float* results,
                             std::size_t count) {
  std::array<std::array<float, hn::MaxLanes(Tag())>, 2> padded{};
  std::copy_n(x, count, padded[0].begin());
  function(padded[0].data(), padded[1].data(), hn::Lanes(Tag()), false);
  std::copy_n(padded[1].begin(), count, results);
}

/// Where `formula` gives NaN, `fallback` has the last word if there is one.
template <Vector (*formula)(Vector), float (*fallback)(float) = nullptr>
void map(const float* x, float* results, std::size_t count, bool streams) {
  const Tag tag;
  const std::size_t whole = count - count % hn::Lanes(tag);
  for (std::size_t i = 0; i < whole; i += hn::Lanes(tag)) {
    // The processor's own prefetching stops at the end of each page.
    __builtin_prefetch(x + i + 512);
    const Vector result = formula(hn::LoadU(tag, x + i));
    if constexpr (fallback != nullptr) {
      if (!hn::AllFalse(tag, hn::IsNaN(result))) {
        hn::StoreU(result, tag, results + i);
        for (std::size_t j = i; j < i + hn::Lanes(tag); ++j)
          results[j] = std::isnan(results[j]) ? fallback(x[j]) : results[j];
        continue;
      }
    }
    streams ? hn::Stream(result, tag, results + i) : hn::StoreU(result, tag, results + i);
  }
  if (whole < count) map_padded(map<formula, fallback>, x + whole, results + whole, count - whole);
}

constexpr auto functions = std::to_array<std::pair<std::string_view, ArrayFunction>>({
    {"exp", map<exp>},
    {"expm1", map<expm1>},
    {"log", map<log>},
    {"log1p", map<log1p>},
    {"sqrt", map<sqrt>},
    {"rsqrt", map<rsqrt>},
    {"sin", map<sine<0>, sinf>},
    {"cos", map<sine<1>, cosf>},
    {"tanh", map<tanh>},
    {"sigmoid", map<sigmoid>},
    {"softplus", map<softplus>},
    {"erf", map<erf>},
    {"gelu", map<gelu>},
    {"gelu_tanh", map<gelu_tanh>},
    {"silu", map<silu>},
});

}  // namespace vkdrift::HWY_NAMESPACE::math

namespace vkdrift::HWY_NAMESPACE {

ArrayFunction find_function(std::string_view name) {
  for (const auto& [known, function] : math::functions) {
    if (known == name) return function;
  }
  throw std::logic_error("a unary op has no vector form");
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(find_function);

ArrayFunction vector_function(std::string_view name) {
  return HWY_DYNAMIC_DISPATCH(find_function)(name);
}

}  // namespace vkdrift
#endif
