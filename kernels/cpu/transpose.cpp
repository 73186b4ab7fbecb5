#include "kernels/cpu/blocks.hpp"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/transpose.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET != HWY_SCALAR
/// Four values of a row, and in a vector of eight also those of the fourth row below.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> load_fours(Tag tag, const float* from, std::size_t columns) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return hn::LoadU(tag, from);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, hn::LoadU(half, from + 4 * columns), hn::LoadU(half, from));
  }
}

/// From `row` on, a row for each lane at a time. Returns where it stopped.
template <typename Tag>
HWY_INLINE std::size_t transpose_rows(Tag tag, const float* source, std::size_t row,
                                      std::size_t rows, std::size_t columns, float* target,
                                      std::size_t stride) {
  const std::size_t lanes = hn::Lanes(tag);
  for (; columns >= 4 && row + lanes <= rows; row += lanes) {
    for (std::size_t next = 0; next < columns; next += 4) {
      // The last square may overlap the one before.
      const std::size_t column = std::min(next, columns - 4);
      const float* from = source + row * columns + column;
      for (std::size_t line = 0; line < lanes / 4; ++line)
        __builtin_prefetch(source + (rows + row) * columns + lanes * next + 16 * line);
      const auto a = load_fours(tag, from, columns);
      const auto b = load_fours(tag, from + columns, columns);
      const auto c = load_fours(tag, from + 2 * columns, columns);
      const auto d = load_fours(tag, from + 3 * columns, columns);
      const auto ac_low = hn::InterleaveLower(tag, a, c);
      const auto bd_low = hn::InterleaveLower(tag, b, d);
      const auto ac_high = hn::InterleaveUpper(tag, a, c);
      const auto bd_high = hn::InterleaveUpper(tag, b, d);
      float* to = target + column * stride + row;
      hn::StoreU(hn::InterleaveLower(tag, ac_low, bd_low), tag, to);
      hn::StoreU(hn::InterleaveUpper(tag, ac_low, bd_low), tag, to + stride);
      hn::StoreU(hn::InterleaveLower(tag, ac_high, bd_high), tag, to + 2 * stride);
      hn::StoreU(hn::InterleaveUpper(tag, ac_high, bd_high), tag, to + 3 * stride);
    }
  }
  return row;
}
#endif

void transpose_floats(const float* source, std::size_t rows, std::size_t columns, float* target,
                      std::size_t stride) {
  std::size_t row = 0;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  row = transpose_rows(hn::FixedTag<float, 8>(), source, row, rows, columns, target, stride);
#endif
#if HWY_TARGET != HWY_SCALAR
  row = transpose_rows(hn::FixedTag<float, 4>(), source, row, rows, columns, target, stride);
#endif
  for (; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column)
      std::memcpy(target + column * stride + row, source + row * columns + column, sizeof(float));
  }
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(transpose_floats);

void transpose_words(const void* source, std::size_t rows, std::size_t columns, void* target,
                     std::size_t target_stride) {
  const auto transpose = HWY_DYNAMIC_DISPATCH(transpose_floats);
  transpose(static_cast<const float*>(source), rows, columns, static_cast<float*>(target),
            target_stride);
}

}  // namespace vkdrift
#endif
