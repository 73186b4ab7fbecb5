#include "kernels/ops/attention/cpu.hpp"

#include <cmath>
#include <numeric>

#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"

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

HostCall over_rows(const AttentionGeometry& geometry, std::size_t steps,
                   std::function<void(Tensors, std::size_t row)> work) {
  return [rows = geometry.rows(), steps, work = std::move(work)](Tensors tensors,
                                                                 ThreadPool& pool) {
    pool.for_each(rows, 1 + task_size / (steps + 1), [&](std::size_t row) { work(tensors, row); });
  };
}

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
