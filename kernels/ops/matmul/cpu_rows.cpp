#include "kernels/ops/matmul/cpu_rows.hpp"

#include <vector>

#include "kernels/cpu/blocks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/matmul/cpu_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_formats-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {

template <typename Stored>
HWY_INLINE Part add_block(const float* a, const Stored* b, Part sum) {
  __builtin_prefetch(reinterpret_cast<const char*>(b) + 512);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < quantised_block_length; i += hn::Lanes(PartTag()))
    sum = hn::MulAdd(load_part(a, i), load_part(b, i), sum);
  return sum;
}

HWY_INLINE float total_of(Part sum) { return hn::GetLane(hn::SumOfLanes(PartTag(), sum)); }

/// Four rows at a time, each from its own quarter of them, so that memory serves four long streams.
template <typename Stored>
void multiply_stored(const RowProducts& products, const Stored* b, std::size_t first) {
  constexpr std::size_t step = per_block<Stored>;
  const std::size_t blocks = products.terms / quantised_block_length;
  const std::size_t quarter = ceil_div(products.rows, 4);
  for (std::size_t row = 0; row < quarter; ++row) {
    std::array<std::size_t, 4> rows;
    std::array<const Stored*, 4> starts;
    for (std::size_t i = 0; i < 4; ++i) {
      rows[i] = std::min(row + i * quarter, products.rows - 1);
      starts[i] = b + (first + rows[i] * products.stride) * step / quantised_block_length;
    }
    Part sum0 = hn::Zero(PartTag());
    Part sum1 = sum0;
    Part sum2 = sum0;
    Part sum3 = sum0;
    for (std::size_t block = 0; block < blocks; ++block) {
      const float* a = products.a + block * quantised_block_length;
      sum0 = add_block(a, starts[0] + block * step, sum0);
      sum1 = add_block(a, starts[1] + block * step, sum1);
      sum2 = add_block(a, starts[2] + block * step, sum2);
      sum3 = add_block(a, starts[3] + block * step, sum3);
    }
    std::array sums{total_of(sum0), total_of(sum1), total_of(sum2), total_of(sum3)};
    for (std::size_t i = 0; i < 4; ++i) {
      if constexpr (step > 1) {
        for (std::size_t k = blocks * step; k < products.terms; ++k)
          sums[i] += products.a[k] * static_cast<float>(starts[i][k]);
      }
      products.sums[rows[i]] = sums[i];
    }
  }
}

void multiply_any_rows(const RowProducts& products) {
  const Tensor& b = products.b;
  if (b.dtype() == DType::f32) return multiply_stored(products, b.data<float>(), products.first);
  if (b.dtype() == DType::f16) return multiply_stored(products, b.data<Half>(), products.first);
  if (b.dtype() == DType::q8_0) return multiply_stored(products, b.data<Q8Block>(), products.first);
  if (b.dtype() == DType::q4_0) return multiply_stored(products, b.data<Q4Block>(), products.first);
  std::vector<float> floats(4 * products.terms);
  for (std::size_t row = 0; row < products.rows; row += 4) {
    RowProducts four = products;
    four.stride = products.terms;
    four.rows = std::min<std::size_t>(4, products.rows - row);
    four.sums += row;
    for (std::size_t i = 0; i < four.rows; ++i)
      copy_run(b, products.first + (row + i) * products.stride, 1, four.terms,
               floats.data() + i * four.terms);
    multiply_stored(four, floats.data(), 0);
  }
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(multiply_any_rows);

void multiply_rows(const RowProducts& products) {
  HWY_DYNAMIC_DISPATCH(multiply_any_rows)(products);
}

}  // namespace vkdrift
#endif
