#include "kernels/ops/matmul/cpu_panels.hpp"

#include <cmath>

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

/// Two vectors of columns in up to six rows, with all their sums in registers. They are separate
/// variables, since some targets' vectors cannot be in an array.
template <bool half, std::size_t rows, typename Tag, typename T>
struct BlockProduct {
  using Vector = hn::Vec<Tag>;

  template <std::size_t row>
  static HWY_INLINE void start(const Panels<T>& block, Vector& left, Vector& right) {
    left = right = hn::Zero(Tag());
    if (row >= rows || block.starts_at_zero) return;
    const T* sums = block.sums + row * block.sums_stride;
    left = hn::LoadU(Tag(), sums);
    right = hn::LoadU(Tag(), sums + hn::Lanes(Tag()));
    __builtin_prefetch(sums + rows * block.sums_stride);
  }

  template <std::size_t row>
  static HWY_INLINE void add(const T* a, std::size_t stride, Vector b_left, Vector b_right,
                             Vector& left, Vector& right) {
    if constexpr (row < rows) {
      const Vector factor = hn::Set(Tag(), a[row * stride]);
      left = multiply_add<half>(Tag(), factor, b_left, left);
      right = multiply_add<half>(Tag(), factor, b_right, right);
    }
  }

  template <std::size_t row>
  static HWY_INLINE void store(const Panels<T>& block, Vector left, Vector right) {
    if constexpr (row < rows) {
      T* sums = block.sums + row * block.sums_stride;
      hn::StoreU(left, Tag(), sums);
      hn::StoreU(right, Tag(), sums + hn::Lanes(Tag()));
    }
  }

  static HWY_INLINE void multiply(const Panels<T>& block) {
    Vector left0, left1, left2, left3, left4, left5, right0, right1, right2, right3, right4, right5;
    start<0>(block, left0, right0);
    start<1>(block, left1, right1);
    start<2>(block, left2, right2);
    start<3>(block, left3, right3);
    start<4>(block, left4, right4);
    start<5>(block, left5, right5);
    const T* b = block.b;
    for (const T* a = block.a; a != block.a + block.terms; ++a, b += block.b_stride) {
      const Vector b_left = hn::LoadU(Tag(), b);
      const Vector b_right = hn::LoadU(Tag(), b + hn::Lanes(Tag()));
      add<0>(a, block.a_stride, b_left, b_right, left0, right0);
      add<1>(a, block.a_stride, b_left, b_right, left1, right1);
      add<2>(a, block.a_stride, b_left, b_right, left2, right2);
      add<3>(a, block.a_stride, b_left, b_right, left3, right3);
      add<4>(a, block.a_stride, b_left, b_right, left4, right4);
      add<5>(a, block.a_stride, b_left, b_right, left5, right5);
    }
    store<0>(block, left0, right0);
    store<1>(block, left1, right1);
    store<2>(block, left2, right2);
    store<3>(block, left3, right3);
    store<4>(block, left4, right4);
    store<5>(block, left5, right5);
  }
};

/// Takes as many whole blocks of `rows` rows as there are off the panels. Some columns of b stay in
/// the first-level cache while the rows of a pass by.
template <bool half, std::size_t rows, typename Tag, typename T>
HWY_NOINLINE void take_rows(Panels<T>& panels, std::size_t count) {
  const Panels<T> all = panels;
  for (std::size_t column = 0; column < all.columns && count > 0; column += 2 * hn::Lanes(Tag())) {
    for (std::size_t row = 0; row < count; row += rows) {
      Panels<T> block = all;
      block.a += row * all.a_stride;
      block.b += column;
      block.sums += row * all.sums_stride + column;
      BlockProduct<half, rows, Tag, T>::multiply(block);
    }
  }
  panels.a += count * all.a_stride;
  panels.sums += count * all.sums_stride;
  panels.rows -= count;
}

template <bool half, typename T>
void multiply_all(Panels<T> panels) {
  using Wide = hn::CappedTag<T, panel_strip / 2>;
  if (!panels.use_vectors) {
    take_rows<half, 4, hn::CappedTag<T, 1>>(panels, panels.rows / 4 * 4);
    return take_rows<half, 1, hn::CappedTag<T, 1>>(panels, panels.rows);
  }
  if constexpr (!half && !is_integer_tag<Wide>) {
    // Eight rows are better as two fours than as six and two ones.
    const std::size_t spared = panels.rows % 6 / 2 == 1 && panels.rows > 6 ? 1 : 0;
    take_rows<half, panel_block_rows, Wide>(panels, (panels.rows / 6 - spared) * 6);
  }
  take_rows<half, 4, Wide>(panels, panels.rows / 4 * 4);
  take_rows<half, 1, Wide>(panels, panels.rows);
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

/// As multiply_vectors. NaN fails both comparisons, and stays.
template <typename Tag>
HWY_INLINE std::size_t activate_vectors(Tag tag, const float* bias, std::size_t bias_stride,
                                        Activation activation, std::size_t i, std::size_t count,
                                        float* sums) {
  const auto low = hn::Set(tag, activation == Activation::none ? -HUGE_VALF : 0);
  const auto high = hn::Set(tag, activation == Activation::relu6 ? 6 : HUGE_VALF);
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    const auto sum = hn::Add(hn::LoadU(tag, sums + i),
                             bias_stride == 0 ? hn::Set(tag, *bias) : hn::LoadU(tag, bias + i));
    hn::StoreU(hn::IfThenElse(hn::Lt(sum, low), low, hn::IfThenElse(hn::Gt(sum, high), high, sum)),
               tag, sums + i);
  }
  return i;
}

void activate_floats(const float* bias, std::size_t bias_stride, Activation activation,
                     std::size_t count, float* sums) {
  const std::size_t done =
      activate_vectors(hn::ScalableTag<float>(), bias, bias_stride, activation, 0, count, sums);
  activate_vectors(hn::CappedTag<float, 1>(), bias, bias_stride, activation, done, count, sums);
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(multiply_float_panels);
HWY_EXPORT(multiply_integer_panels);
HWY_EXPORT(multiply_float_lanes);
HWY_EXPORT(multiply_integer_lanes);
HWY_EXPORT(activate_floats);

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

void activate_sums(const float* bias, std::size_t bias_stride, Activation activation,
                   std::size_t count, float* sums) {
  HWY_DYNAMIC_DISPATCH(activate_floats)(bias, bias_stride, activation, count, sums);
}

}  // namespace vkdrift
#endif
