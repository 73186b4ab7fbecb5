// Vectors of floats from the elements of any of the common formats. Highway includes this once for
// each instruction set.
#if defined(VKDRIFT_VECTOR_FORMATS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef VKDRIFT_VECTOR_FORMATS_INL
#undef VKDRIFT_VECTOR_FORMATS_INL
#else
#define VKDRIFT_VECTOR_FORMATS_INL
#endif

#include <array>
#include <bit>

#include "kernels/cpu/vector_arithmetic-inl.hpp"
#include "kernels/tensor/quantised.hpp"

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {

/// So that no vector spans the two halves of a Q4Block.
using PartTag = hn::CappedTag<float, quantised_block_length / 2>;
using Part = hn::Vec<PartTag>;

/// How many of a type hold as many values as a quantised block.
template <typename Stored>
constexpr std::size_t per_block = sizeof(Stored) > sizeof(float) ? 1 : quantised_block_length;

// Each load_part gives the values from `i` on, a multiple of the lanes within one block's length.

HWY_INLINE Part load_part(const float* values, std::size_t i) {
  return hn::LoadU(PartTag(), values + i);
}

HWY_INLINE Part load_part(const Half* values, std::size_t i) {
#ifdef VKDRIFT_NATIVE_HALF
  const hn::Rebind<hwy::float16_t, PartTag> narrow;
  return hn::PromoteTo(PartTag(),
                       hn::LoadU(narrow, reinterpret_cast<const hwy::float16_t*>(values) + i));
#else
  std::array<float, hn::MaxLanes(PartTag())> floats;
  for (std::size_t j = 0; j < hn::Lanes(PartTag()); ++j)
    floats[j] = static_cast<float>(values[i + j]);
  return hn::LoadU(PartTag(), floats.data());
#endif
}

HWY_INLINE Part spread_scale(Half scale) {
#ifdef VKDRIFT_NATIVE_HALF
  const hn::Rebind<std::uint16_t, PartTag> bits;
  return hn::PromoteTo(PartTag(), hn::BitCast(hn::Rebind<hwy::float16_t, PartTag>(),
                                              hn::Set(bits, std::bit_cast<std::uint16_t>(scale))));
#else
  return hn::Set(PartTag(), static_cast<float>(scale));
#endif
}

HWY_INLINE Part load_part(const Q8Block* block, std::size_t i) {
  const auto codes = hn::PromoteTo(hn::RebindToSigned<PartTag>(),
                                   hn::LoadU(hn::Rebind<std::int8_t, PartTag>(), &block->codes[i]));
  return hn::Mul(hn::ConvertTo(PartTag(), codes), spread_scale(block->scale));
}

HWY_INLINE Part load_part(const Q4Block* block, std::size_t i) {
  const hn::RebindToSigned<PartTag> wide;
  const auto bytes =
      hn::PromoteTo(wide, hn::LoadU(hn::Rebind<std::uint8_t, PartTag>(), &block->nibbles[i % 16]));
  const auto raised = i < 16 ? hn::And(bytes, hn::Set(wide, 15)) : hn::ShiftRight<4>(bytes);
  return hn::Mul(hn::ConvertTo(PartTag(), hn::Sub(raised, hn::Set(wide, 8))),
                 spread_scale(block->scale));
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
