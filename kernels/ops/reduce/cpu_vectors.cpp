#include "kernels/ops/reduce/cpu_vectors.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/reduce/cpu_vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Rounds to half's grid if `half`, for values that do not overflow it. Adding a number whose
/// spacing is that of half at `v` does the rounding.
template <bool half, typename Tag>
hn::Vec<Tag> rounded(Tag tag, hn::Vec<Tag> v) {
  if constexpr (!half) return v;
  const auto exponent_mask = hn::BitCast(tag, hn::Set(hn::RebindToUnsigned<Tag>(), 0x7f80'0000U));
  const auto binade =
      hn::Clamp(hn::And(v, exponent_mask), hn::Set(tag, 0x1p-14F), hn::Set(tag, 0x1p15F));
  const auto shifter = hn::Mul(binade, hn::Set(tag, 0x1.8p13F));
  return hn::Sub(hn::Add(v, shifter), shifter);
}

template <bool half, typename Tag>
hn::Vec<Tag> quarter_sum(Tag tag, const float* a, const float* b) {
  const auto quarter = hn::Set(tag, 0.25F);
  return rounded<half>(tag, hn::Add(rounded<half>(tag, hn::Mul(hn::LoadU(tag, a), quarter)),
                                    rounded<half>(tag, hn::Mul(hn::LoadU(tag, b), quarter))));
}

/// From `i` on, as far as whole vectors reach. Returns where it stopped.
template <bool half, typename Tag>
std::size_t add_vectors(Tag tag, FourRows rows, std::size_t i, std::size_t width, float scale,
                        float* totals) {
  for (; i + hn::Lanes(tag) <= width; i += hn::Lanes(tag)) {
    const auto mean = rounded<half>(tag, hn::Add(quarter_sum<half>(tag, rows[0] + i, rows[1] + i),
                                                 quarter_sum<half>(tag, rows[2] + i, rows[3] + i)));
    const auto sum = hn::Mul(mean, hn::Set(tag, 4 * scale));
    hn::StoreU(hn::Add(hn::LoadU(tag, totals + i), sum), tag, totals + i);
  }
  return i;
}

template <bool half>
void add_all(const FourRows& rows, std::size_t width, float scale, float* totals) {
  const std::size_t done =
      add_vectors<half>(hn::ScalableTag<float>(), rows, 0, width, scale, totals);
  add_vectors<half>(hn::CappedTag<float, 1>(), rows, done, width, scale, totals);
}

void add_rows(const FourRows& rows, std::size_t width, const Stage& stage, float* totals) {
  (stage.arithmetic == DType::f16 ? add_all<true> : add_all<false>)(rows, width, stage.term_scale,
                                                                    totals);
}

float add_up(const float* values, std::size_t count) {
  const hn::ScalableTag<float> tag;
  auto totals = hn::Zero(tag);
  std::size_t i = 0;
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    totals = hn::Add(totals, hn::LoadU(tag, values + i));
  }
  float total = hn::GetLane(hn::SumOfLanes(tag, totals));
  for (; i < count; ++i) total += values[i];
  return total;
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(add_rows);
HWY_EXPORT(add_up);

void add_scaled_rows(const FourRows& rows, std::size_t width, const Stage& stage, float* totals) {
  HWY_DYNAMIC_DISPATCH(add_rows)(rows, width, stage, totals);
}

float sum_of(const float* values, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(add_up)(values, count);
}

}  // namespace vkdrift
#endif
