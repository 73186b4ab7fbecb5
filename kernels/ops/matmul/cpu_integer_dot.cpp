#include "kernels/ops/matmul/integer_dot.hpp"

#include <bit>
#include <cmath>

#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/tensor/quantised.hpp"

namespace vkdrift {
namespace {

struct RowBlock {
  std::array<std::int8_t, quantised_block_length> codes;
  float scale;
  std::array<std::int32_t, 3> spare;
};
static_assert(sizeof(RowBlock) == words_per_block * sizeof(std::int32_t));

void quantise_rows(Tensors tensors, ThreadPool& pool) {
  pool.for_each(tensors[0]->count() / quantised_block_length, block_size, [&](std::size_t index) {
    std::array<float, quantised_block_length> spare;
    const float* values = load_block(*tensors[0], index * spare.size(), spare.size(), spare.data());
    // By their bits, so that a NaN is the largest.
    std::uint32_t largest = 0;
    for (std::size_t i = 0; i < spare.size(); ++i)
      largest = std::max(largest, std::bit_cast<std::uint32_t>(std::abs(values[i])));
    RowBlock block{.scale = std::bit_cast<float>(largest) / 127};
    for (std::size_t i = 0; std::isnormal(block.scale) && i < spare.size(); ++i)
      block.codes[i] = static_cast<std::int8_t>(std::lrint(values[i] / block.scale));
    tensors[1]->data<RowBlock>()[index] = block;
  });
}

template <typename Weights>
float dot_of(const RowBlock* a, const Weights* b, std::size_t blocks) {
  float sum = 0;
  for (std::size_t block = 0; block < blocks; ++block) {
    int codes = 0;
    for (std::size_t i = 0; i < quantised_block_length; ++i)
      codes += a[block].codes[i] * b[block].code(i);
    sum += static_cast<float>(codes) * a[block].scale * static_cast<float>(b[block].scale);
  }
  return sum;
}

}  // namespace

ViewId add_quantised_rows(ViewId a, PlanBuilder& plan) {
  const std::size_t blocks = plan.type(a).count() / quantised_block_length;
  const ViewId codes = plan.scratch("codes", {DType::i32, {blocks, words_per_block}});
  plan.add(
      "quantise", {reading(a), writing(codes)},
      {{.shader = "matmul/quantise.comp", .invocations = blocks, .arguments = {{"blocks", blocks}}},
       quantise_rows});
  return codes;
}

float integer_dot(const Tensor& a, std::size_t a_start, const Tensor& b, std::size_t b_start,
                  std::size_t terms) {
  const RowBlock* row = a.data<RowBlock>() + a_start / quantised_block_length;
  const std::size_t first = b_start / quantised_block_length;
  const std::size_t blocks = terms / quantised_block_length;
  return b.dtype() == DType::q4_0 ? dot_of(row, b.data<Q4Block>() + first, blocks)
                                  : dot_of(row, b.data<Q8Block>() + first, blocks);
}

}  // namespace vkdrift
