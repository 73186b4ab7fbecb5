#include "kernels/ops/matmul/cpu_panels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/matmul/cpu_panels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_arithmetic-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {

/// Fused where the processor can, as on a GPU.
template <bool half, typename Tag>
HWY_INLINE hn::Vec<Tag> multiply_add(Tag tag, hn::Vec<Tag> a, hn::Vec<Tag> b, hn::Vec<Tag> sum) {
  if constexpr (half || is_integer_tag<Tag>) {
    return plus<half>(tag, times<half>(tag, a, b), sum);
  } else {
    return hn::MulAdd(a, b, sum);
  }
}

template <bool half, typename Tag, typename T, typename Vector>
HWY_INLINE void add_to_row(Tag tag, T a, Vector b_left, Vector b_right, Vector& left,
                           Vector& right) {
  left = multiply_add<half>(tag, hn::Set(tag, a), b_left, left);
  right = multiply_add<half>(tag, hn::Set(tag, a), b_right, right);
}

/// Two vectors of columns in one row or four, with all their sums in registers. They are separate
/// variables, since some targets' vectors cannot be in an array.
template <bool half, bool four_rows, typename Tag, typename T>
void multiply_block(Tag tag, const T* a, const T* b, std::size_t terms, T* sums,
                    std::size_t width) {
  const std::size_t lanes = hn::Lanes(tag);
  const std::size_t step = four_rows ? width : 0;
  auto left0 = hn::LoadU(tag, sums);
  auto left1 = hn::LoadU(tag, sums + step);
  auto left2 = hn::LoadU(tag, sums + 2 * step);
  auto left3 = hn::LoadU(tag, sums + 3 * step);
  auto right0 = hn::LoadU(tag, sums + lanes);
  auto right1 = hn::LoadU(tag, sums + step + lanes);
  auto right2 = hn::LoadU(tag, sums + 2 * step + lanes);
  auto right3 = hn::LoadU(tag, sums + 3 * step + lanes);
  for (std::size_t k = 0; k < terms; ++k) {
    const auto b_left = hn::LoadU(tag, b + k * panel_strip);
    const auto b_right = hn::LoadU(tag, b + k * panel_strip + lanes);
    add_to_row<half>(tag, a[k], b_left, b_right, left0, right0);
    if constexpr (four_rows) {
      add_to_row<half>(tag, a[terms + k], b_left, b_right, left1, right1);
      add_to_row<half>(tag, a[2 * terms + k], b_left, b_right, left2, right2);
      add_to_row<half>(tag, a[3 * terms + k], b_left, b_right, left3, right3);
    }
  }
  if constexpr (four_rows) {
    hn::StoreU(left1, tag, sums + step);
    hn::StoreU(left2, tag, sums + 2 * step);
    hn::StoreU(left3, tag, sums + 3 * step);
    hn::StoreU(right1, tag, sums + step + lanes);
    hn::StoreU(right2, tag, sums + 2 * step + lanes);
    hn::StoreU(right3, tag, sums + 3 * step + lanes);
  }
  hn::StoreU(left0, tag, sums);
  hn::StoreU(right0, tag, sums + lanes);
}

/// A strip of b stays in the first-level cache while the rows of a pass by.
template <bool half, typename Tag, typename T>
void multiply_strips(Tag tag, const Panels<T>& panels) {
  const std::size_t width = panels.strips * panel_strip;
  for (std::size_t column = 0; column < width; column += 2 * hn::Lanes(tag)) {
    const T* b =
        panels.b + column / panel_strip * panel_strip * panels.terms + column % panel_strip;
    std::size_t row = 0;
    for (; row + 4 <= panels.rows; row += 4) {
      multiply_block<half, true>(tag, panels.a + row * panels.terms, b, panels.terms,
                                 panels.sums + row * width + column, width);
    }
    for (; row < panels.rows; ++row) {
      multiply_block<half, false>(tag, panels.a + row * panels.terms, b, panels.terms,
                                  panels.sums + row * width + column, width);
    }
  }
}

template <bool half, typename T>
void multiply_all(const Panels<T>& panels) {
  if (panels.use_vectors) return multiply_strips<half>(hn::CappedTag<T, panel_strip / 2>(), panels);
  multiply_strips<half>(hn::CappedTag<T, 1>(), panels);
}

void multiply_float_panels(const Panels<float>& panels) {
  panels.in_half ? multiply_all<true>(panels) : multiply_all<false>(panels);
}

constexpr auto& multiply_integer_panels = multiply_all<false, std::int32_t>;

/// From `i` on, as far as whole vectors reach. Returns where it stopped.
template <bool half, typename Tag, typename T>
std::size_t multiply_vectors(Tag tag, const T* a, const T* b, std::size_t i, std::size_t count,
                             T* lanes) {
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    hn::StoreU(multiply_add<half>(tag, hn::LoadU(tag, a + i), hn::LoadU(tag, b + i),
                                  hn::LoadU(tag, lanes + i)),
               tag, lanes + i);
  }
  return i;
}

template <bool half, typename T>
void multiply_each(const T* a, const T* b, std::size_t count, T* lanes) {
  const std::size_t done = multiply_vectors<half>(hn::ScalableTag<T>(), a, b, 0, count, lanes);
  multiply_vectors<half>(hn::CappedTag<T, 1>(), a, b, done, count, lanes);
}

void multiply_float_lanes(const float* a, const float* b, std::size_t count, bool in_half,
                          float* lanes) {
  in_half ? multiply_each<true>(a, b, count, lanes) : multiply_each<false>(a, b, count, lanes);
}

constexpr auto& multiply_integer_lanes = multiply_each<false, std::int32_t>;

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(multiply_float_panels);
HWY_EXPORT(multiply_integer_panels);
HWY_EXPORT(multiply_float_lanes);
HWY_EXPORT(multiply_integer_lanes);

void multiply_panels(const Panels<float>& panels) {
  HWY_DYNAMIC_DISPATCH(multiply_float_panels)(panels);
}

void multiply_panels(const Panels<std::int32_t>& panels) {
  HWY_DYNAMIC_DISPATCH(multiply_integer_panels)(panels);
}

void multiply_lanes(const float* a, const float* b, std::size_t count, bool in_half, float* lanes) {
  HWY_DYNAMIC_DISPATCH(multiply_float_lanes)(a, b, count, in_half, lanes);
}

void multiply_lanes(const std::int32_t* a, const std::int32_t* b, std::size_t count,
                    bool /*in_half*/, std::int32_t* lanes) {
  HWY_DYNAMIC_DISPATCH(multiply_integer_lanes)(a, b, count, lanes);
}

}  // namespace vkdrift
#endif
