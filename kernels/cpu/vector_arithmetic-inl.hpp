// The sums and products of arithmetic.hpp, on vectors. Highway includes this once for each
// instruction set.
#if defined(VKDRIFT_VECTOR_ARITHMETIC_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef VKDRIFT_VECTOR_ARITHMETIC_INL
#undef VKDRIFT_VECTOR_ARITHMETIC_INL
#else
#define VKDRIFT_VECTOR_ARITHMETIC_INL
#endif

#include <hwy/highway.h>

// Elsewhere Highway emulates half conversions, without rounding, infinity or NaN.
#undef VKDRIFT_NATIVE_HALF
#if (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2) || (HWY_ARCH_ARM_A64 && HWY_TARGET == HWY_NEON)
#define VKDRIFT_NATIVE_HALF
#endif

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Rounds to the nearest half if `half`.
template <bool half, typename Tag>
hn::Vec<Tag> rounded(Tag tag, hn::Vec<Tag> v) {
  if constexpr (half) {
    // Adding a number whose spacing is that of half at `v` does the rounding.
    const auto exponent_mask = hn::BitCast(tag, hn::Set(hn::RebindToUnsigned<Tag>(), 0x7f80'0000U));
    const auto binade =
        hn::Clamp(hn::And(v, exponent_mask), hn::Set(tag, 0x1p-14F), hn::Set(tag, 0x1p15F));
    const auto shifter = hn::Mul(binade, hn::Set(tag, 0x1.8p13F));
    v = hn::Sub(hn::Add(v, shifter), shifter);
    // This scale overflows f32 exactly where half does.
    v = hn::Mul(hn::Mul(v, hn::Set(tag, 0x1p112F)), hn::Set(tag, 0x1p-112F));
  }
  return v;
}

/// Whether a tag's lanes are i32, whose sums and products are taken unsigned so that they wrap.
template <typename Tag>
constexpr bool is_integer_tag = hwy::IsSame<hn::TFromD<Tag>, std::int32_t>();

template <bool half, typename Tag>
hn::Vec<Tag> plus(Tag tag, hn::Vec<Tag> a, hn::Vec<Tag> b) {
  if constexpr (is_integer_tag<Tag>) {
    const hn::RebindToUnsigned<Tag> bits;
    return hn::BitCast(tag, hn::Add(hn::BitCast(bits, a), hn::BitCast(bits, b)));
  } else {
    return rounded<half>(tag, hn::Add(a, b));
  }
}

template <bool half, typename Tag>
hn::Vec<Tag> times(Tag tag, hn::Vec<Tag> a, hn::Vec<Tag> b) {
  if constexpr (is_integer_tag<Tag>) {
    const hn::RebindToUnsigned<Tag> bits;
    return hn::BitCast(tag, hn::Mul(hn::BitCast(bits, a), hn::BitCast(bits, b)));
  } else {
    return rounded<half>(tag, hn::Mul(a, b));
  }
}

/// Horner's rule. No product is fused, so all processors give the same bits.
template <typename Tag, typename T, typename... Higher>
HWY_INLINE hn::Vec<Tag> polynomial(Tag tag, hn::Vec<Tag> x, T constant, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return hn::Set(tag, constant);
  } else {
    return hn::Add(hn::Set(tag, constant), hn::Mul(x, polynomial(tag, x, higher...)));
  }
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
