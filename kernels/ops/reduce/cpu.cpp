#include "kernels/ops/reduce/cpu.hpp"

#include <algorithm>

#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/reduce/cpu_vectors.hpp"

namespace vkdrift {
namespace {

/// The rows of `inner` elements that go into one row of results.
struct Window {
  std::size_t first_row;
  std::size_t size;

  Window(const Stage& stage, std::size_t result_row) {
    const std::size_t start = result_row % stage.windows() * stage.window;
    first_row = result_row / stage.windows() * stage.extent + start;
    size = std::min(stage.window, stage.extent - start);
  }
};

/// Step for step what shaders/reduce/windows.comp does.
template <bool half>
float serial_sum(const Stage& stage, const Tensor& terms, Window window) {
  const auto round = [](float value) { return half ? round_to_half(value) : value; };
  float total = 0;
  Block<float> spare;
  for_each_block(0, window.size, [&](std::size_t first, std::size_t count) {
    const float* block = load_block(terms, window.first_row + first, count, spare.data());
    for (std::size_t group = 0; group < count; group += 4) {
      float four = 0;
      for (std::size_t i = group; i < std::min(group + 4, count); ++i) {
        four = round(four + round(block[i] * stage.term_scale));
      }
      total = round(total + four);
    }
  });
  return total;
}

/// Folds each block of a row into a quarter of its length, and adds those up at the end.
float vector_sum(const Stage& stage, const Tensor& terms, Window window) {
  Block<float> spare;
  Block<float> totals;
  const std::size_t width = ceil_div(std::min(window.size, block_size), 4);
  std::fill_n(totals.begin(), width, 0.0F);
  for_each_block(0, window.size, [&](std::size_t first, std::size_t count) {
    const float* block = load_block(terms, window.first_row + first, count, spare.data());
    const std::size_t quarter = ceil_div(count, 4);
    if (count % 4 != 0) {
      if (block != spare.data()) std::copy_n(block, count, spare.begin());
      std::fill_n(&spare[count], 4 * quarter - count, 0.0F);
      block = spare.data();
    }
    add_scaled_rows({block, block + quarter, block + 2 * quarter, block + 3 * quarter}, quarter,
                    stage, totals.data());
  });
  return sum_of(totals.data(), width) * stage.result_scale;
}

/// One block of one row of results, for an `inner` above 1.
void sum_columns(const Stage& stage, const Tensor& terms, std::size_t result_row,
                 std::size_t column, Tensor& sums) {
  static constexpr Block<float> zeros{};
  const Window window(stage, result_row);
  const std::size_t width = std::min(block_size, stage.inner - column);
  std::array<Block<float>, 4> spare;
  Block<float> totals;
  std::fill_n(totals.begin(), width, 0.0F);
  for (std::size_t row = 0; row < window.size; row += 4) {
    FourRows rows{zeros.data(), zeros.data(), zeros.data(), zeros.data()};
    for (std::size_t i = 0; i < 4 && row + i < window.size; ++i) {
      const std::size_t first = (window.first_row + row + i) * stage.inner + column;
      rows[i] = load_block(terms, first, width, spare[i].data());
    }
    add_scaled_rows(rows, width, stage, totals.data());
  }
  for (std::size_t i = 0; i < width; ++i) totals[i] *= stage.result_scale;
  store_block(totals.data(), width, sums, result_row * stage.inner + column);
}

HostCall rows_call(const Stage& stage, float (*sum)(const Stage&, const Tensor&, Window)) {
  return [stage, sum](std::span<Tensor* const> tensors, ThreadPool& pool) {
    const std::size_t grain = ceil_div(task_size, std::min(stage.window, stage.extent));
    pool.for_ranges(stage.results(), grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        tensors[1]->set(i, sum(stage, *tensors[0], Window(stage, i)));
      }
    });
  };
}

}  // namespace

HostCall windows_call(const Stage& stage) {
  return rows_call(stage, stage.arithmetic == DType::f16 ? serial_sum<true> : serial_sum<false>);
}

HostCall vector_sum_call(const Stage& stage) {
  if (stage.inner == 1) return rows_call(stage, vector_sum);
  return [stage](std::span<Tensor* const> tensors, ThreadPool& pool) {
    const std::size_t blocks = ceil_div(stage.inner, block_size);
    const std::size_t grain = ceil_div(task_size, stage.window * std::min(stage.inner, block_size));
    pool.for_ranges(
        stage.results() / stage.inner * blocks, grain, [&](std::size_t begin, std::size_t end) {
          for (std::size_t i = begin; i < end; ++i) {
            sum_columns(stage, *tensors[0], i / blocks, i % blocks * block_size, *tensors[1]);
          }
        });
  };
}

}  // namespace vkdrift
