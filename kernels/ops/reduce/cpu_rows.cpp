#include "kernels/ops/reduce/cpu_rows.hpp"

#include "kernels/cpu/blocks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/reduce/cpu_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t lane_count = 8;
using Tag = hn::CappedTag<float, lane_count>;
using Vector = hn::Vec<Tag>;

/// A mean's terms are scaled in two steps, so that four of them neither overflow nor lose digits.
struct Scales {
  float each;
  float together;

  HWY_INLINE Vector term(const float* x) const {
    return hn::Mul(hn::LoadU(Tag(), x), hn::Set(Tag(), each));
  }
  HWY_INLINE Vector add(Vector sum, Vector terms) const {
    return hn::Add(sum, hn::Mul(terms, hn::Set(Tag(), together)));
  }

  HWY_INLINE Vector add_four(Vector sum, const float* x) const {
    return add(sum, hn::Add(hn::Add(term(x), term(x + lane_count)),
                            hn::Add(term(x + 2 * lane_count), term(x + 3 * lane_count))));
  }

  /// What is left of a row from `i` on. Its last vector overlaps the one before.
  HWY_INLINE Vector add_rest(Vector sum, const float* x, std::size_t i, std::size_t extent,
                             std::size_t lane) const {
    Vector terms = hn::Zero(Tag());
    for (; i + lane_count <= extent; i += lane_count) terms = hn::Add(terms, term(x + i));
    if (i < extent) {
      const auto is_done = hn::FirstN(Tag(), std::max(i + lane_count - extent, lane) - lane);
      terms = hn::Add(terms, hn::IfThenZeroElse(is_done, term(x + extent - lane_count)));
    }
    return add(sum, terms);
  }
};

/// Adds neighbours, in place, until each row's lanes have become one.
HWY_INLINE void merge_neighbours(float* lanes, std::size_t rows, float scale) {
  const Tag tag;
  for (std::size_t kept = rows * lane_count / 2; kept >= rows; kept /= 2) {
    for (std::size_t i = 0; i < kept; i += hn::Lanes(tag)) {
      const Vector low = hn::LoadU(tag, lanes + 2 * i);
      const Vector high = hn::LoadU(tag, lanes + 2 * i + hn::Lanes(tag));
#if HWY_TARGET == HWY_SCALAR
      const Vector sum = hn::Add(low, high);
#else
      const Vector sum = hn::Add(hn::ConcatEven(tag, high, low), hn::ConcatOdd(tag, high, low));
#endif
      hn::StoreU(kept == rows ? hn::Mul(sum, hn::Set(tag, scale)) : sum, tag, lanes + i);
    }
  }
}

/// Four rows at a time, each from its own quarter of them, so that memory serves four long streams.
void sum_row_range(const Stage& stage, Tensors tensors, std::size_t begin, std::size_t end) {
  constexpr std::size_t batch = 32;
  const Tag tag;
  const std::size_t extent = stage.extent;
  const Scales scales = stage.term_scale == 1 ? Scales{1, 1} : Scales{0.25F, 4 * stage.term_scale};
  // The quarters may overlap.
  const std::size_t quarter = ceil_div(end - begin, 4);
  const std::array<std::size_t, 4> starts{begin, std::min(begin + quarter, end - quarter),
                                          std::min(begin + 2 * quarter, end - quarter),
                                          end - quarter};
  const float* terms = tensors[0]->data<float>();
  alignas(64) std::array<float, 4 * batch * lane_count> lanes{};
  for (std::size_t done = 0; done < quarter; done += batch) {
    const std::size_t rows = std::min(batch, quarter - done);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t lane = 0; lane < lane_count; lane += hn::Lanes(tag)) {
        const float* x = terms + (done + row) * extent + lane;
        const std::array at{x + starts[0] * extent, x + starts[1] * extent, x + starts[2] * extent,
                            x + starts[3] * extent};
        Vector sum0 = hn::Zero(tag);
        Vector sum1 = sum0;
        Vector sum2 = sum0;
        Vector sum3 = sum0;
        std::size_t i = 0;
        for (; i + 4 * lane_count <= extent; i += 4 * lane_count) {
          sum0 = scales.add_four(sum0, at[0] + i);
          sum1 = scales.add_four(sum1, at[1] + i);
          sum2 = scales.add_four(sum2, at[2] + i);
          sum3 = scales.add_four(sum3, at[3] + i);
        }
        float* target = &lanes[row * lane_count + lane];
        hn::StoreU(scales.add_rest(sum0, at[0], i, extent, lane), tag, target);
        hn::StoreU(scales.add_rest(sum1, at[1], i, extent, lane), tag, target + batch * lane_count);
        hn::StoreU(scales.add_rest(sum2, at[2], i, extent, lane), tag,
                   target + 2 * batch * lane_count);
        hn::StoreU(scales.add_rest(sum3, at[3], i, extent, lane), tag,
                   target + 3 * batch * lane_count);
      }
    }
    merge_neighbours(lanes.data(), 4 * batch, stage.result_scale);
    for (std::size_t i = 0; i < 4; ++i)
      store_block(&lanes[i * batch], rows, *tensors[1], starts[i] + done);
  }
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(sum_row_range);

bool suits_row_sums(const Stage& stage) {
  return stage.fold == Fold::sum && stage.arithmetic == DType::f32 && stage.inner == 1 &&
         stage.is_last() && stage.extent >= 8 && stage.extent <= 16 * block_size &&
         stage.outputs >= 4;
}

void sum_rows(const Stage& stage, Tensors tensors, std::size_t begin, std::size_t end) {
  HWY_DYNAMIC_DISPATCH(sum_row_range)(stage, tensors, begin, end);
}

}  // namespace vkdrift
#endif
