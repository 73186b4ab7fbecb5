#include "kernels/ops/rope/cpu_vectors.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/rope/cpu_vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;

HWY_INLINE void put(hn::Vec<Floats> values, bool streams, float* target) {
  streams ? hn::Stream(values, Floats(), target) : hn::StoreU(values, Floats(), target);
}

/// The first of `rows`, as far as whole vectors reach. Returns the number of pairs done.
HWY_INLINE std::size_t turn_vectors(const RopeRows& rows, std::size_t pairs, bool interleaved) {
  const Floats tag;
  const std::size_t lanes = hn::Lanes(tag);
  const std::size_t whole = lanes == 1 ? 0 : pairs - pairs % lanes;
  // One run after the other, since few lines can be streamed at once.
  for (std::size_t i = 0; i < 2 * whole; i += lanes) {
    const bool is_second = !interleaved && i >= whole;
    const std::size_t j = is_second ? i - whole : i;
    const std::size_t at = is_second ? j + pairs : j;
    __builtin_prefetch(rows.upcoming + at * sizeof(float));
    const auto own = hn::LoadU(tag, rows.x + at);
    auto other = own;
    if (!interleaved)
      other = is_second ? hn::LoadU(tag, rows.x + j) : hn::Neg(hn::LoadU(tag, rows.x + j + pairs));
#if HWY_TARGET != HWY_SCALAR
    if (interleaved) other = hn::Reverse2(tag, hn::OddEven(hn::Neg(own), own));
#endif
    put(hn::Add(hn::Mul(own, hn::LoadU(tag, rows.cosines + j)),
                hn::Mul(other, hn::LoadU(tag, rows.sines + j))),
        rows.streams, rows.results + at);
  }
  return whole;
}

void turn_all(const RopeGeometry& geometry, RopeRows rows) {
  const std::size_t dim = geometry.dim;
  const std::size_t pairs = geometry.pairs;
  const std::size_t copies = geometry.interleaved ? 2 : 1;
  rows.streams = rows.streams && dim % 16 == 0 && pairs % 16 == 0;
  for (; rows.rows > 0; --rows.rows) {
    const float* x = rows.x;
    for (std::size_t j = turn_vectors(rows, pairs, geometry.interleaved); j < pairs; ++j) {
      const std::size_t first = geometry.first_of(j);
      const std::size_t second = geometry.second_of(j);
      const float cosine = rows.cosines[j * copies];
      const float sine = rows.sines[j * copies];
      rows.results[first] = x[first] * cosine - x[second] * sine;
      rows.results[second] = x[second] * cosine + x[first] * sine;
    }
    std::copy(x + 2 * pairs, x + dim, rows.results + 2 * pairs);
    rows.x += dim;
    rows.results += dim;
    rows.upcoming += dim * sizeof(float);
    rows.cosines += pairs * copies;
    rows.sines += pairs * copies;
  }
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(turn_all);

void turn_rows(const RopeGeometry& geometry, const RopeRows& rows) {
  HWY_DYNAMIC_DISPATCH(turn_all)(geometry, rows);
}

}  // namespace vkdrift
#endif
