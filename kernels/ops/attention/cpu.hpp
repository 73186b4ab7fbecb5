#pragma once

#include <cmath>

#include "kernels/ops/attention/geometry.hpp"
#include "kernels/plan/plan.hpp"

namespace vkdrift {

/// How the keys are cut, for workgroups that run side by side.
struct KeySlices {
  std::size_t count = 1;
  std::size_t length = 1;
};

/// Binds q, k, the scores and any mask.
HostCall scores_call(const AttentionGeometry& geometry);
/// Binds the scores and the weights. `trusts_rows` leaves out the care for rows that see no key.
HostCall weights_call(const AttentionGeometry& geometry, bool trusts_rows);
/// Binds the weights, v and the result.
HostCall weighted_sum_call(const AttentionGeometry& geometry);

/// Binds q, k, v, the result, any mask, and with several slices their totals. The
/// result is then [rows, slices, v_dim], and the totals [rows, slices, 2]: the highest score and
/// the sum of exponentials below it.
HostCall online_attention_call(const AttentionGeometry& geometry, KeySlices slices);
/// Binds the slices' results, their totals and the result.
HostCall combine_call(const AttentionGeometry& geometry, KeySlices slices);

/// What scores are measured from. Without a key that is seen, all their exponentials are then 0.
inline float base_of(float highest) { return highest == -HUGE_VALF ? 0 : highest; }

struct RunningSoftmax {
  float highest = -HUGE_VALF;
  float total = 0;
};

/// One query and a tile of keys. Each array has room for whole vectors.
struct ScoreRow {
  float* dots;
  std::size_t count;
  std::size_t seen;  ///< of those, by causality
  float scale;
  const float* mask;  ///< or null
  bool mask_keeps;
  float* sums;  ///< of the values so far
  std::size_t width;
};

/// Turns the dots into weights, and rescales the sums for a higher score.
void absorb_scores(const ScoreRow& row, RunningSoftmax& softmax);

}  // namespace vkdrift
