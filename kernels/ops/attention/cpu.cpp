#include "kernels/ops/attention/cpu.hpp"

#include <cmath>
#include <numeric>

#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/matmul/cpu_panels.hpp"

namespace vkdrift {
namespace {

float score_of(const AttentionGeometry& geometry, const Tensor* mask, std::size_t row,
               std::size_t key, float dot) {
  const float score = dot * static_cast<float>(geometry.scale);
  if (key >= geometry.visible(row)) return -HUGE_VALF;
  if (!geometry.has_mask) return score;
  const auto given = mask->get<float>(geometry.mask_place(row, key));
  if (geometry.mask_keeps) return given != 0 ? score : -HUGE_VALF;
  return score + given;
}

/// What scores are measured from. Without a key that is seen, all their exponentials are then 0.
float base_of(float highest) { return highest == -HUGE_VALF ? 0 : highest; }

HostCall over_rows(const AttentionGeometry& geometry, std::size_t steps,
                   std::function<void(Tensors, std::size_t row)> work) {
  return [rows = geometry.rows(), steps, work = std::move(work)](Tensors tensors,
                                                                 ThreadPool& pool) {
    pool.for_each(rows, 1 + task_size / (steps + 1), [&](std::size_t row) { work(tensors, row); });
  };
}

constexpr std::size_t block_rows = 64;
constexpr std::size_t tile_keys = 4 * panel_strip;

/// Some rows of one group, over one slice of the keys.
class OnlineRows {
 public:
  OnlineRows(const AttentionGeometry& geometry, Tensors tensors, std::size_t first_row,
             std::size_t rows)
      : geometry_(geometry), tensors_(tensors), first_row_(first_row), rows_(rows) {
    q_ = load_block(*tensors[0], first_row * geometry.dim, spare_q_.size(), spare_q_.data());
  }

  void attend(std::size_t first_key, std::size_t end_key) {
    std::size_t visible = 0;
    for (std::size_t i = 0; i < rows_; ++i)
      visible = std::max(visible, geometry_.visible(first_row_ + i));
    end_key = std::min(end_key, visible);
    for (std::size_t key = first_key; key < end_key; key += tile_keys) {
      const std::size_t count = std::min(tile_keys, end_key - key);
      copy_panels(first_row_ / geometry_.group_rows * geometry_.keys + key, count);
      std::ranges::fill(dots_, 0);
      multiply_panels({q_, k_.data(), dots_.data(), rows_, tile_keys / panel_strip, geometry_.dim,
                       false, true});
      for (std::size_t i = 0; i < rows_; ++i) weigh(i, key, count);
      multiply_panels({weights_.data(), v_.data(), sums_.data(), rows_, width_ / panel_strip, count,
                       false, true});
    }
  }

  void store(std::size_t slice, std::size_t slices) {
    for (std::size_t i = 0; i < rows_; ++i) {
      const std::size_t line = (first_row_ + i) * slices + slice;
      float* sums = &sums_[i * width_];
      for (std::size_t d = 0; d < geometry_.v_dim; ++d)
        sums[d] = totals_[i] == 0 ? 0 : sums[d] / totals_[i];
      store_block(sums, geometry_.v_dim, *tensors_[3], line * geometry_.v_dim);
      if (slices == 1) continue;
      tensors_.back()->set(2 * line, highest_[i]);
      tensors_.back()->set(2 * line + 1, totals_[i]);
    }
  }

 private:
  void copy_panels(std::size_t first, std::size_t count) {
    const std::size_t dim = geometry_.dim;
    for (std::size_t j = 0; j < count; ++j) {
      const float* key = load_block(*tensors_[1], (first + j) * dim, dim, spare_.data());
      float* strip = &k_[j / panel_strip * panel_strip * dim + j % panel_strip];
      for (std::size_t d = 0; d < dim; ++d) strip[d * panel_strip] = key[d];
      const float* value =
          load_block(*tensors_[2], (first + j) * geometry_.v_dim, geometry_.v_dim, spare_.data());
      for (std::size_t d = 0; d < geometry_.v_dim; d += panel_strip)
        std::copy_n(value + d, std::min(panel_strip, geometry_.v_dim - d),
                    &v_[d * count + j * panel_strip]);
    }
  }

  void weigh(std::size_t i, std::size_t first_key, std::size_t count) {
    const std::span weights(&weights_[i * count], count);
    const float before = highest_[i];
    for (std::size_t j = 0; j < count; ++j) {
      weights[j] = score_of(geometry_, geometry_.has_mask ? tensors_[4] : nullptr, first_row_ + i,
                            first_key + j, dots_[i * tile_keys + j]);
      highest_[i] = std::max(highest_[i], weights[j]);
    }
    const float base = base_of(highest_[i]);
    for (float& weight : weights) weight = std::exp(weight - base);
    const float factor = std::exp(before - base);
    totals_[i] = totals_[i] * factor + std::accumulate(weights.begin(), weights.end(), 0.0F);
    for (std::size_t d = 0; factor != 1 && d < width_; ++d) sums_[i * width_ + d] *= factor;
  }

  using Floats = std::vector<float>;

  const AttentionGeometry& geometry_;
  Tensors tensors_;
  std::size_t first_row_;
  std::size_t rows_;
  std::size_t width_ = round_up(geometry_.v_dim, panel_strip);
  const float* q_;
  Floats spare_q_ = Floats(rows_ * geometry_.dim);
  Floats spare_ = Floats(std::max(geometry_.dim, geometry_.v_dim));
  Floats k_ = Floats(geometry_.dim * tile_keys);
  Floats v_ = Floats(tile_keys * width_);
  Floats dots_ = Floats(rows_ * tile_keys);
  Floats weights_ = dots_;
  Floats sums_ = Floats(rows_ * width_);
  Floats highest_ = Floats(rows_, -HUGE_VALF);
  Floats totals_ = Floats(rows_);
};

}  // namespace

HostCall scores_call(const AttentionGeometry& geometry) {
  return over_rows(
      geometry, geometry.keys * geometry.dim, [geometry](Tensors tensors, std::size_t row) {
        const std::size_t dim = geometry.dim;
        std::vector<float> spare(2 * dim);
        const float* q = load_block(*tensors[0], row * dim, dim, spare.data());
        for (std::size_t key = 0; key < geometry.keys; ++key) {
          const float* k =
              load_block(*tensors[1], (row / geometry.group_rows * geometry.keys + key) * dim, dim,
                         &spare[dim]);
          tensors[2]->set(row * geometry.keys + key,
                          score_of(geometry, tensors.back(), row, key,
                                   std::inner_product(q, q + dim, k, 0.0F)));
        }
      });
}

HostCall weights_call(const AttentionGeometry& geometry, bool trusts_rows) {
  return over_rows(
      geometry, geometry.keys,
      [keys = geometry.keys, trusts_rows](Tensors tensors, std::size_t row) {
        std::vector<float> weights(keys);
        const float* scores = load_block(*tensors[0], row * keys, keys, weights.data());
        const float highest = std::accumulate(scores, scores + keys, -HUGE_VALF,
                                              [](float a, float b) { return std::max(a, b); });
        const float base = trusts_rows ? highest : base_of(highest);
        double total = 0;
        for (std::size_t j = 0; j < keys; ++j) total += weights[j] = std::exp(scores[j] - base);
        for (float& weight : weights) weight = total == 0 ? 0 : static_cast<float>(weight / total);
        store_block(weights.data(), keys, *tensors[1], row * keys);
      });
}

HostCall weighted_sum_call(const AttentionGeometry& geometry) {
  return over_rows(
      geometry, geometry.keys * geometry.v_dim, [geometry](Tensors tensors, std::size_t row) {
        const std::size_t width = geometry.v_dim;
        std::vector<float> spare(width);
        std::vector<float> sums(width);
        for (std::size_t key = 0; key < geometry.keys; ++key) {
          const auto weight = tensors[0]->get<float>(row * geometry.keys + key);
          const float* v =
              load_block(*tensors[1], (row / geometry.group_rows * geometry.keys + key) * width,
                         width, spare.data());
          for (std::size_t d = 0; d < width; ++d) sums[d] += weight * v[d];
        }
        store_block(sums.data(), width, *tensors[2], row * width);
      });
}

HostCall online_attention_call(const AttentionGeometry& geometry, KeySlices slices) {
  return [geometry, slices](Tensors tensors, ThreadPool& pool) {
    const Shape grid{geometry.groups, ceil_div(geometry.group_rows, block_rows), slices.count};
    pool.for_each(element_count(grid), 1, [&](std::size_t index) {
      const Shape at = unravel(index, grid);
      const std::size_t within = at[1] * block_rows;
      OnlineRows rows(geometry, tensors, at[0] * geometry.group_rows + within,
                      std::min(block_rows, geometry.group_rows - within));
      rows.attend(at[2] * slices.length, (at[2] + 1) * slices.length);
      rows.store(at[2], slices.count);
    });
  };
}

HostCall combine_call(const AttentionGeometry& geometry, KeySlices slices) {
  return over_rows(
      geometry, slices.count * geometry.v_dim,
      [width = geometry.v_dim, count = slices.count](Tensors tensors, std::size_t row) {
        const float* parts = tensors[0]->data<float>() + row * count * width;
        const float* totals = tensors[1]->data<float>() + 2 * row * count;
        float highest = -HUGE_VALF;
        for (std::size_t slice = 0; slice < count; ++slice)
          highest = std::max(highest, totals[2 * slice]);
        std::vector<float> sums(width);
        float total = 0;
        for (std::size_t slice = 0; slice < count; ++slice) {
          const float weight =
              totals[2 * slice + 1] * std::exp(totals[2 * slice] - base_of(highest));
          total += weight;
          for (std::size_t d = 0; d < width; ++d) sums[d] += weight * parts[slice * width + d];
        }
        for (float& sum : sums) sum = total == 0 ? 0 : sum / total;
        store_block(sums.data(), width, *tensors[2], row * width);
      });
}

}  // namespace vkdrift
