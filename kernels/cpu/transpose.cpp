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

void transpose_floats(const float* source, std::size_t rows, std::size_t columns, float* target) {
  std::size_t row = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::FixedTag<float, 4> tag;
  for (; columns >= 4 && row + 4 <= rows; row += 4) {
    for (std::size_t next = 0; next < columns; next += 4) {
      // The last square may overlap the one before.
      const std::size_t column = std::min(next, columns - 4);
      const float* from = source + row * columns + column;
      __builtin_prefetch(source + (rows + row) * columns + 4 * next);
      const auto a = hn::LoadU(tag, from);
      const auto b = hn::LoadU(tag, from + columns);
      const auto c = hn::LoadU(tag, from + 2 * columns);
      const auto d = hn::LoadU(tag, from + 3 * columns);
      const auto ac_low = hn::InterleaveLower(tag, a, c);
      const auto bd_low = hn::InterleaveLower(tag, b, d);
      const auto ac_high = hn::InterleaveUpper(tag, a, c);
      const auto bd_high = hn::InterleaveUpper(tag, b, d);
      float* to = target + column * rows + row;
      hn::StoreU(hn::InterleaveLower(tag, ac_low, bd_low), tag, to);
      hn::StoreU(hn::InterleaveUpper(tag, ac_low, bd_low), tag, to + rows);
      hn::StoreU(hn::InterleaveLower(tag, ac_high, bd_high), tag, to + 2 * rows);
      hn::StoreU(hn::InterleaveUpper(tag, ac_high, bd_high), tag, to + 3 * rows);
    }
  }
#endif
  for (; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column)
      std::memcpy(target + column * rows + row, source + row * columns + column, sizeof(float));
  }
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(transpose_floats);

void transpose_words(const void* source, std::size_t rows, std::size_t columns, void* target) {
  const auto transpose = HWY_DYNAMIC_DISPATCH(transpose_floats);
  transpose(static_cast<const float*>(source), rows, columns, static_cast<float*>(target));
}

}  // namespace vkdrift
#endif
