#include "kernels/ops/attention/cpu.hpp"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/attention/cpu_vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Turns dots into scores, and returns the highest that is not NaN.
HWY_INLINE float score(const ScoreRow& row) {
  const math::Tag tag;
  const auto hidden = math::constant(-HUGE_VALF);
  const auto scale = math::constant(row.scale);
  auto highest = hidden;
  for (std::size_t j = 0; j < row.count; j += hn::Lanes(tag)) {
    auto scores = hn::Mul(hn::LoadU(tag, row.dots + j), scale);
    if (row.mask != nullptr) {
      const auto mask = hn::LoadU(tag, row.mask + j);
      scores = row.mask_keeps ? hn::IfThenElse(hn::Eq(mask, hn::Zero(tag)), hidden, scores)
                              : hn::Add(scores, mask);
    }
    if (j + hn::Lanes(tag) > row.seen)
      scores = hn::IfThenElse(hn::FirstN(tag, row.seen - std::min(j, row.seen)), scores, hidden);
    hn::StoreU(scores, tag, row.dots + j);
    highest = hn::IfThenElse(hn::Gt(scores, highest), scores, highest);
  }
  return hn::GetLane(hn::MaxOfLanes(tag, highest));
}

void absorb_row(const ScoreRow& given, RunningSoftmax& softmax) {
  const math::Tag tag;
  // A copy, which the compiler knows that no store changes.
  const ScoreRow row = given;
  const float highest = score(row);
  if (highest > softmax.highest) {
    const float factor = std::exp(softmax.highest - highest);
    softmax = {highest, softmax.total * factor};
    for (std::size_t d = 0; d < row.width; d += hn::Lanes(tag))
      hn::StoreU(hn::Mul(hn::LoadU(tag, row.sums + d), math::constant(factor)), tag, row.sums + d);
  }
  const auto base = math::constant(base_of(softmax.highest));
  auto total = hn::Zero(tag);
  for (std::size_t j = 0; j < row.count; j += hn::Lanes(tag)) {
    const auto weights = math::decay(hn::Sub(hn::LoadU(tag, row.dots + j), base));
    hn::StoreU(weights, tag, row.dots + j);
    total = hn::Add(total, weights);
  }
  softmax.total += hn::GetLane(hn::SumOfLanes(tag, total));
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(absorb_row);

void absorb_scores(const ScoreRow& row, RunningSoftmax& softmax) {
  HWY_DYNAMIC_DISPATCH(absorb_row)(row, softmax);
}

}  // namespace vkdrift
#endif
