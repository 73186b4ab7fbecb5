// exp and log on vectors of floats, over the whole range. Highway includes this once for each
// instruction set. Products are fused where the processor can, and nothing relies on that.
#if defined(VKDRIFT_VECTOR_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef VKDRIFT_VECTOR_MATH_INL
#undef VKDRIFT_VECTOR_MATH_INL
#else
#define VKDRIFT_VECTOR_MATH_INL
#endif

#include <hwy/highway.h>

#include <cmath>

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE::math {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<float>;
using BitsTag = hn::RebindToUnsigned<Tag>;
using Vector = hn::Vec<Tag>;
using Bits = hn::Vec<BitsTag>;

HWY_INLINE Vector constant(float value) { return hn::Set(Tag(), value); }
HWY_INLINE Bits word(std::uint32_t value) { return hn::Set(BitsTag(), value); }
HWY_INLINE Bits bits_of(Vector x) { return hn::BitCast(BitsTag(), x); }
HWY_INLINE Vector from_bits(Bits bits) { return hn::BitCast(Tag(), bits); }

// These two keep a NaN in x. On x86 that takes one instruction, which returns its second operand.
HWY_INLINE Vector at_least(float low, Vector x) {
  if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3) return hn::Max(constant(low), x);
  return hn::IfThenElse(hn::Lt(x, constant(low)), constant(low), x);
}
HWY_INLINE Vector at_most(float high, Vector x) {
  if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3) return hn::Min(constant(high), x);
  return hn::IfThenElse(hn::Gt(x, constant(high)), constant(high), x);
}

HWY_INLINE Vector if_negative(Vector x, Vector yes, Vector no) {
  return hn::IfThenElse(hn::Lt(x, constant(0)), yes, no);
}

/// Horner's rule, from the constant term up.
template <typename... Higher>
HWY_INLINE Vector series(Vector x, float first, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return constant(first);
  } else {
    return hn::MulAdd(x, series(x, higher...), constant(first));
  }
}

/// Adding it rounds to a whole number, which then stands in the low bits.
constexpr float shifter = 0x1.8p23F;
// The head has few bits, so its multiples are exact.
constexpr float ln2_head = 0.693359375F;
constexpr float ln2_rest = -2.12194440e-4F;

/// Returns f for e^x = (1 + f) 2^n, and sets `scale` to 2^(n + bias), which must be normal.
template <int bias>
HWY_INLINE Vector split_exp(Vector x, Vector& scale) {
  const Vector offset = constant(shifter + 127 + bias);
  const Vector shifted = hn::MulAdd(x, constant(1.44269504F), offset);
  const Vector n = hn::Sub(shifted, offset);
  const Vector r = hn::NegMulAdd(n, constant(ln2_rest), hn::NegMulAdd(n, constant(ln2_head), x));
  scale = from_bits(hn::ShiftLeft<23>(bits_of(shifted)));
  // A minimax fit, to 1.3e-8 of f.
  const Vector rest =
      series(r, 0.49999997F, 0.166665435F, 0.0416672006F, 0.00836653821F, 0.00138825155F);
  return hn::MulAdd(hn::Mul(r, r), rest, r);
}

/// 2^64 e^x for x <= 0, which is never subnormal. It stops falling at -120.
HWY_INLINE Vector raised_decay(Vector x) {
  Vector scale;
  const Vector fraction = split_exp<64>(at_least(-120, x), scale);
  return hn::MulAdd(fraction, scale, scale);
}
HWY_INLINE Vector lowered(Vector x) { return hn::Mul(x, constant(0x1p-64F)); }

/// e^x for x <= 0.
HWY_INLINE Vector decay(Vector x) { return lowered(raised_decay(x)); }

HWY_INLINE Vector exp(Vector x) {
  Vector scale;
  const Vector fraction = split_exp<64>(at_most(90, at_least(-120, x)), scale);
  // Above zero the scale has run into its sign bit, and comes back down by 2^128.
  const Vector normal = if_negative(x, scale, from_bits(hn::Sub(bits_of(scale), word(1U << 30U))));
  return hn::Mul(hn::MulAdd(fraction, normal, normal),
                 if_negative(x, constant(0x1p-64F), constant(0x1p64F)));
}

HWY_INLINE Vector expm1(Vector x) {
  Vector quarter;
  const Vector fraction = split_exp<-2>(at_most(89, at_least(-20, x)), quarter);
  const Vector result =
      hn::Mul(hn::MulAdd(fraction, quarter, hn::Sub(quarter, constant(0.25F))), constant(4));
  return hn::IfThenElse(hn::Lt(hn::Abs(x), constant(0x1p-25F)), x, result);
}

/// log(x) + rest, where `rest` is small.
HWY_INLINE Vector log_plus(Vector x, Vector rest) {
  const auto is_tiny = hn::Lt(x, constant(0x1p-126F));
  const Bits bits = bits_of(hn::IfThenElse(is_tiny, hn::Mul(x, constant(0x1p24F)), x));
  constexpr std::uint32_t one = 0x3f80'0000U;
  constexpr std::uint32_t root_of_half = 0x3f35'04f3U;
  const Bits biased = hn::ShiftRight<23>(hn::Add(bits, word(one - root_of_half)));
  const Vector e =
      hn::Sub(hn::Or(from_bits(biased), constant(shifter)),
              hn::IfThenElse(is_tiny, constant(shifter + 151), constant(shifter + 127)));
  const Vector f =
      hn::Sub(from_bits(hn::Add(hn::Sub(bits, hn::ShiftLeft<23>(biased)), word(one))), constant(1));
  // log(1 + f) = 2 atanh s = f - s (f - tail), which keeps the quotient out of the leading term.
  const Vector s = hn::Div(f, hn::Add(f, constant(2)));
  const Vector z = hn::Mul(s, s);
  const Vector inner = hn::NegMulAdd(z, series(z, 2.0F / 3, 0.4F, 2.0F / 7, 2.0F / 9), f);
  const Vector small = hn::NegMulAdd(s, inner, hn::MulAdd(e, constant(ln2_rest), rest));
  const Vector result = hn::MulAdd(e, constant(ln2_head), hn::Add(f, small));
  const Vector corner = hn::IfThenElse(hn::Eq(x, constant(0)), constant(-HUGE_VALF),
                                       if_negative(x, constant(NAN), x));
  return hn::IfThenElse(hn::And(hn::Gt(x, constant(0)), hn::Lt(x, constant(HUGE_VALF))), result,
                        corner);
}

HWY_INLINE Vector log(Vector x) { return log_plus(x, constant(0)); }

HWY_INLINE Vector log1p(Vector x) {
  const Vector sum = hn::Add(x, constant(1));
  return log_plus(sum, hn::Div(hn::Sub(x, hn::Sub(sum, constant(1))), sum));
}

}  // namespace vkdrift::HWY_NAMESPACE::math
HWY_AFTER_NAMESPACE();

#endif
