#include "kernels/ops/attention/cpu.hpp"

#include <cmath>
#include <vector>

#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/matmul/cpu_panels.hpp"

namespace vkdrift {
namespace {

constexpr std::size_t task_rows = 32 * panel_block_rows;
constexpr std::size_t tile_keys = 4 * panel_strip;

/// Some rows of one group at a time, over one slice of the keys.
class OnlineRows {
 public:
  OnlineRows(const AttentionGeometry& geometry, Tensors tensors, std::size_t capacity)
      : geometry_(geometry),
        tensors_(tensors),
        q_(capacity, geometry.dim),
        k_(geometry.dim, tile_keys),
        v_(tile_keys, geometry.v_dim),
        weights_(capacity, tile_keys),
        sums_(capacity, geometry.v_dim) {}

  void start(std::size_t first_row, std::size_t rows) {
    first_row_ = first_row;
    rows_ = rows;
    q_.load(*tensors_[0], {first_row * geometry_.dim, geometry_.dim, 1}, rows, geometry_.dim);
    std::fill(sums_[0], sums_[rows], 0.0F);
    softmaxes_.assign(rows, {});
    visible_.resize(rows);
    for (std::size_t i = 0; i < rows; ++i) visible_[i] = geometry_.visible(first_row + i);
  }

  void attend(std::size_t first_key, std::size_t end_key) {
    const std::size_t dim = geometry_.dim;
    const std::size_t v_dim = geometry_.v_dim;
    end_key = std::min(end_key, std::ranges::max(visible_));
    for (std::size_t key = first_key; key < end_key; key += tile_keys) {
      const std::size_t count = std::min(tile_keys, end_key - key);
      const std::size_t first = first_row_ / geometry_.group_rows * geometry_.keys + key;
      k_.load(*tensors_[1], {first * dim, 1, dim}, dim, count);
      multiply_panels({q_[0], q_.stride(), k_[0], k_.stride(), weights_[0], weights_.stride(),
                       rows_, count, dim, true});
      for (std::size_t i = 0; i < rows_; ++i) weigh(i, key, count);
      v_.load(*tensors_[2], {first * v_dim, v_dim, 1}, count, v_dim);
      multiply_panels({weights_[0], weights_.stride(), v_[0], v_.stride(), sums_[0], sums_.stride(),
                       rows_, v_dim, count});
    }
  }

  void store(std::size_t slice, std::size_t slices) {
    for (std::size_t i = 0; i < rows_; ++i) {
      const std::size_t line = (first_row_ + i) * slices + slice;
      const auto [highest, total] = softmaxes_[i];
      float* sums = sums_[i];
      for (std::size_t d = 0; d < geometry_.v_dim; ++d) sums[d] = total == 0 ? 0 : sums[d] / total;
      store_block(sums, geometry_.v_dim, *tensors_[3], line * geometry_.v_dim);
      if (slices == 1) continue;
      tensors_.back()->set(2 * line, highest);
      tensors_.back()->set(2 * line + 1, total);
    }
  }

 private:
  void weigh(std::size_t i, std::size_t first_key, std::size_t count) {
    const std::size_t seen = std::clamp(visible_[i], first_key, first_key + count) - first_key;
    std::array<float, tile_keys> mask;
    if (geometry_.has_mask) {
      std::fill(mask.begin() + seen, mask.end(), 0.0F);
      copy_run(*tensors_[4], geometry_.mask_place(first_row_ + i, first_key),
               geometry_.mask_strides[3], seen, mask.data());
    }
    absorb_scores({.dots = weights_[i],
                   .count = count,
                   .seen = seen,
                   .scale = static_cast<float>(geometry_.scale),
                   .mask = geometry_.has_mask ? mask.data() : nullptr,
                   .mask_keeps = geometry_.mask_keeps,
                   .sums = sums_[i],
                   .width = geometry_.v_dim},
                  softmaxes_[i]);
  }

  const AttentionGeometry& geometry_;
  Tensors tensors_;
  std::size_t first_row_ = 0;
  std::size_t rows_ = 0;
  Panel<float> q_;
  Panel<float> k_;
  Panel<float> v_;
  Panel<float> weights_;
  Panel<float> sums_;
  std::vector<RunningSoftmax> softmaxes_;
  std::vector<std::size_t> visible_;
};

}  // namespace

HostCall online_attention_call(const AttentionGeometry& geometry, KeySlices slices) {
  return [geometry, slices](Tensors tensors, ThreadPool& pool) {
    const std::size_t rows = std::min(task_rows, geometry.group_rows);
    const Shape grid{geometry.groups, ceil_div(geometry.group_rows, task_rows), slices.count};
    pool.for_each_with(
        element_count(grid), 1, [&] { return OnlineRows(geometry, tensors, rows); },
        [&](OnlineRows& own, std::size_t index) {
          const Shape at = unravel(index, grid);
          const std::size_t within = at[1] * rows;
          own.start(at[0] * geometry.group_rows + within,
                    std::min(rows, geometry.group_rows - within));
          own.attend(at[2] * slices.length, (at[2] + 1) * slices.length);
          own.store(at[2], slices.count);
        });
  };
}

}  // namespace vkdrift
