#include "kernels/ops/matmul/integer_dot.hpp"

#include <bit>
#include <cmath>

#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/tensor/quantised.hpp"

namespace vkdrift {
namespace {

using Plane = std::array<std::int8_t, quantised_block_length>;
constexpr std::size_t plane_words = sizeof(Plane) / sizeof(std::int32_t);

void quantise_rows(Tensors tensors, ThreadPool& pool) {
  const std::size_t words = tensors[1]->shape()[1];
  const std::size_t bytes = words / plane_words;
  pool.for_each(tensors[1]->shape()[0], block_size, [&](std::size_t index) {
    std::array<float, quantised_block_length> spare;
    const float* values = load_block(*tensors[0], index * spare.size(), spare.size(), spare.data());
    // By their bits, so that a NaN is the largest.
    std::uint32_t largest = 0;
    for (std::size_t i = 0; i < spare.size(); ++i)
      largest = std::max(largest, std::bit_cast<std::uint32_t>(std::abs(values[i])));
    const float scale = std::bit_cast<float>(largest) / static_cast<float>(127 << 8 * (bytes - 1));
    std::int32_t* block = tensors[1]->data<std::int32_t>() + index * words;
    std::fill_n(block, words, 0);
    block[bytes * plane_words] = std::bit_cast<std::int32_t>(scale);
    for (std::size_t i = 0; std::isnormal(scale) && i < spare.size(); ++i) {
      auto code = std::lrint(values[i] / scale);
      for (std::size_t byte = 0; byte < bytes; ++byte, code = (code + 128) >> 8)
        reinterpret_cast<Plane*>(block)[byte][i] = static_cast<std::int8_t>(code);
    }
  });
}

template <typename Weights>
float dot_of(const std::int32_t* a, std::size_t words, const Weights* b, std::size_t blocks) {
  const std::size_t bytes = words / plane_words;
  float sum = 0;
  for (; blocks > 0; --blocks, a += words, ++b) {
    std::int64_t whole = 0;
    for (std::size_t byte = bytes; byte-- > 0;) {
      int codes = 0;
      for (std::size_t i = 0; i < quantised_block_length; ++i)
        codes += reinterpret_cast<const Plane*>(a)[byte][i] * b->code(i);
      whole = whole * 256 + codes;
    }
    sum += static_cast<float>(whole) * std::bit_cast<float>(a[bytes * plane_words]) *
           static_cast<float>(b->scale);
  }
  return sum;
}

}  // namespace

ViewId add_quantised_rows(ViewId a, std::size_t bytes, PlanBuilder& plan) {
  const std::size_t blocks = plan.type(a).count() / quantised_block_length;
  const ViewId codes = plan.scratch("codes", {DType::i32, {blocks, bytes * plane_words + 4}});
  plan.add("quantise", {reading(a), writing(codes)},
           {{.shader = "matmul/quantise.comp",
             .invocations = blocks * plane_words,
             .defines = {{"BYTES", std::to_string(bytes) + "u"}},
             .arguments = {{"blocks", blocks}}},
            quantise_rows});
  return codes;
}

float integer_dot(const Tensor& a, std::size_t a_start, const Tensor& b, std::size_t b_start,
                  std::size_t terms) {
  const std::size_t words = a.shape()[1];
  const std::int32_t* row = a.data<std::int32_t>() + a_start / quantised_block_length * words;
  const std::size_t first = b_start / quantised_block_length;
  const std::size_t blocks = terms / quantised_block_length;
  return b.dtype() == DType::q4_0 ? dot_of(row, words, b.data<Q4Block>() + first, blocks)
                                  : dot_of(row, words, b.data<Q8Block>() + first, blocks);
}

}  // namespace vkdrift
