#include "kernels/ops/normalise/cpu.hpp"

#include <array>
#include <cmath>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/normalise/cpu_vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/vector_arithmetic-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {

// A step is called with a tag and a place, and works on the vector there.

constexpr std::size_t lane_count = 16;
using Wide = hn::CappedTag<float, lane_count>;
using Single = hn::CappedTag<float, 1>;

/// Stores a step's results as the line's.
template <typename Step>
HWY_INLINE void emit(const VectorLine& line, Step step) {
  const Wide wide;
  const std::size_t extent = line.extent;
  float* const target = line.far_result != nullptr ? line.far_result : line.result;
  std::size_t i = 0;
  if (line.far_result != nullptr) {
    // Streaming part of a cache line is slower than storing it.
    const std::size_t head =
        std::min(-reinterpret_cast<std::uintptr_t>(target) % 64 / sizeof(float), extent);
    for (; i < head; ++i) hn::StoreU(step(Single(), i), Single(), target + i);
    for (; i < extent - (extent - head) % lane_count; i += hn::Lanes(wide))
      hn::Stream(step(wide, i), wide, target + i);
  }
  for (; i + hn::Lanes(wide) <= extent; i += hn::Lanes(wide))
    hn::StoreU(step(wide, i), wide, target + i);
  for (; i < extent; ++i) hn::StoreU(step(Single(), i), Single(), target + i);
}

template <bool sums, typename Vector>
HWY_INLINE Vector join(Vector a, Vector b) {
  if constexpr (sums) return hn::Add(a, b);
  // Not hn::Max, which treats NaN differently on each processor.
  return hn::IfThenElse(hn::Gt(b, a), b, a);
}

template <bool sums, typename Tag>
HWY_INLINE void join_into(Tag tag, float* lanes, hn::Vec<Tag> terms) {
  hn::StoreU(join<sums>(hn::LoadU(tag, lanes), terms), tag, lanes);
}

/// The sum or the maximum of a step's results. Short runs are summed in f32, and those in f64.
template <bool sums, typename Step>
HWY_INLINE float fold(std::size_t extent, Step step) {
  constexpr std::size_t run = 64 * lane_count;
  const Wide wide;
  double total = sums ? 0 : -HUGE_VAL;
  for (std::size_t i = 0; i < extent;) {
    const std::size_t end = std::min(extent, i + run);
    std::array<float, lane_count> lanes;
    lanes.fill(sums ? 0 : -HUGE_VALF);
    for (; i + 4 * lane_count <= end; i += 4 * lane_count) {
      for (std::size_t lane = 0; lane < lane_count; lane += hn::Lanes(wide)) {
        const std::size_t at = i + lane;
        const auto low = join<sums>(step(wide, at), step(wide, at + lane_count));
        const auto high =
            join<sums>(step(wide, at + 2 * lane_count), step(wide, at + 3 * lane_count));
        join_into<sums>(wide, &lanes[lane], join<sums>(low, high));
      }
    }
    for (; i + hn::Lanes(wide) <= end; i += hn::Lanes(wide))
      join_into<sums>(wide, &lanes[i % lane_count], step(wide, i));
    for (; i < end; ++i) join_into<sums>(Single(), &lanes[i % lane_count], step(Single(), i));
    total = sums ? total + std::accumulate(lanes.begin(), lanes.end(), 0.0)
                 : std::max<double>(total, *std::max_element(lanes.begin(), lanes.end()));
  }
  return static_cast<float>(total);
}

/// e^x for x <= 0 or NaN, within 1.5 ULP down to the subnormals.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> exponential(Tag tag, hn::Vec<Tag> x) {
  const hn::RebindToUnsigned<Tag> bits;
  x = join<false>(x, hn::Set(tag, -110));
  // The shifter rounds to a whole n, and leaves the biased exponent of 2^(n + 64) in the low bits.
  const auto shifter = hn::Set(tag, 0x1.8p23F + 127 + 64);
  const auto shifted = hn::Add(hn::Mul(x, hn::Set(tag, 1.44269504F)), shifter);
  const auto n = hn::Sub(shifted, shifter);
  const auto r = hn::Add(hn::Sub(x, hn::Mul(n, hn::Set(tag, 0.693359375F))),
                         hn::Mul(n, hn::Set(tag, 2.12194440e-4F)));
  constexpr float k = 0x1p-64F;
  const auto series = polynomial(tag, r, k, k, k / 2, k / 6, k / 24, k / 120, k / 720, k / 5040);
  return hn::Mul(series, hn::BitCast(tag, hn::ShiftLeft<23>(hn::BitCast(bits, shifted))));
}

struct Plain {
  const float* x;
  template <typename Tag>
  HWY_INLINE hn::Vec<Tag> operator()(Tag tag, std::size_t i) const {
    return hn::LoadU(tag, x + i);
  }
};

struct Magnitude {
  const float* x;
  template <typename Tag>
  HWY_INLINE hn::Vec<Tag> operator()(Tag tag, std::size_t i) const {
    return hn::Abs(hn::LoadU(tag, x + i));
  }
};

template <bool keeps>
struct Exponential {
  VectorLine line;
  float highest;
  template <typename Tag>
  HWY_INLINE hn::Vec<Tag> operator()(Tag tag, std::size_t i) const {
    __builtin_prefetch(line.upcoming + i * sizeof(float));
    const auto term = exponential(tag, hn::Sub(hn::LoadU(tag, line.x + i), hn::Set(tag, highest)));
    if constexpr (keeps) hn::StoreU(term, tag, line.result + i);
    return term;
  }
};

/// (x - first) - second, or x * first.
template <bool multiplies>
struct Adjust {
  const float* x;
  float first;
  float second = 0;
  template <typename Tag>
  HWY_INLINE hn::Vec<Tag> operator()(Tag tag, std::size_t i) const {
    const auto given = hn::LoadU(tag, x + i);
    return multiplies ? hn::Mul(given, hn::Set(tag, first))
                      : hn::Sub(hn::Sub(given, hn::Set(tag, first)), hn::Set(tag, second));
  }
};

/// Keeps an adjusted value, and returns it or its square.
template <bool multiplies, bool squares = false>
struct Keep {
  Adjust<multiplies> adjust;
  float* result;
  template <typename Tag>
  HWY_INLINE hn::Vec<Tag> operator()(Tag tag, std::size_t i) const {
    const auto adjusted = adjust(tag, i);
    hn::StoreU(adjusted, tag, result + i);
    return squares ? hn::Mul(adjusted, adjusted) : adjusted;
  }
};

struct Standardise {
  VectorLine line;
  float factor;
  template <typename Tag>
  HWY_INLINE hn::Vec<Tag> operator()(Tag tag, std::size_t i) const {
    const auto z = hn::Mul(hn::LoadU(tag, line.result + i), hn::Set(tag, factor));
    return hn::Add(hn::Mul(z, hn::LoadU(tag, line.scale + i)), hn::LoadU(tag, line.bias + i));
  }
};

/// Spreads the fetching of the next line over the passes: each takes a quarter of it.
template <typename Step>
struct Fetching {
  const std::byte* upcoming;
  Step step;
  template <typename Tag>
  HWY_INLINE auto operator()(Tag tag, std::size_t i) const {
    __builtin_prefetch(upcoming + i);
    return step(tag, i);
  }
};

template <typename Step>
Fetching<Step> fetching(const VectorLine& line, std::size_t quarter, Step step) {
  return {line.upcoming + quarter * line.extent, step};
}

void softmax_of(const VectorLine& line) {
  const float highest = fold<false>(line.extent, Plain{line.x});
  const float total = fold<true>(line.extent, Exponential<true>{line, highest});
  emit(line, Adjust<true>{line.result, 1 / total});
}

void log_softmax_of(const VectorLine& line) {
  const float highest = fold<false>(line.extent, Plain{line.x});
  const float total = fold<true>(line.extent, Exponential<false>{line, highest});
  emit(line, Adjust<false>{line.x, highest, std::log(total)});
}

/// As shaders/normalise/layer_norm.comp does it.
void layer_norm_of(const VectorLine& line, float epsilon) {
  const std::size_t extent = line.extent;
  const auto count = static_cast<float>(extent);
  float* const own = line.result;
  const float largest = std::max(std::sqrt(epsilon), fold<false>(extent, Magnitude{line.x}));
  const float unit = std::ldexp(1.0F, -std::clamp(std::ilogb(largest), -126, 126));
  const float mean = fold<true>(extent, fetching(line, 0, Keep<true>{{line.x, unit}, own})) / count;
  const float rest = fold<true>(extent, fetching(line, 1, Keep<false>{{own, mean}, own})) / count;
  const float variance =
      fold<true>(extent, fetching(line, 2, Keep<false, true>{{own, rest}, own})) / count +
      epsilon * unit * unit;
  const float factor = variance == 0 && epsilon > 0 ? 0 : 1 / std::sqrt(variance);
  emit(line, fetching(line, 3, Standardise{line, factor}));
}

struct Square {
  const float* x;
  float unit;
  template <typename Tag>
  HWY_INLINE hn::Vec<Tag> operator()(Tag tag, std::size_t i) const {
    const auto scaled = hn::Mul(hn::LoadU(tag, x + i), hn::Set(tag, unit));
    return hn::Mul(scaled, scaled);
  }
};

struct Rescale {
  VectorLine line;
  float unit;
  float factor;
  template <typename Tag>
  HWY_INLINE hn::Vec<Tag> operator()(Tag tag, std::size_t i) const {
    __builtin_prefetch(line.upcoming + i * sizeof(float));
    const auto z =
        hn::Mul(hn::Mul(hn::LoadU(tag, line.x + i), hn::Set(tag, unit)), hn::Set(tag, factor));
    return hn::Mul(z, hn::LoadU(tag, line.scale + i));
  }
};

/// As shaders/normalise/rms_norm.comp does it.
void rms_norm_of(const VectorLine& line, float epsilon) {
  const auto mean_square = [&](float unit) {
    return fold<true>(line.extent, Square{line.x, unit}) / static_cast<float>(line.extent) +
           epsilon * unit * unit;
  };
  float unit = 1;
  float square = mean_square(unit);
  if (!(square > 1e-25F && square < 1e30F)) {
    const float largest = std::max(std::sqrt(epsilon), fold<false>(line.extent, Magnitude{line.x}));
    unit = std::ldexp(1.0F, -std::clamp(std::ilogb(largest), -126, 126));
    const bool vanishes =
        std::isinf(largest) &&
        std::none_of(line.x, line.x + line.extent, [](float x) { return std::isnan(x); });
    square = vanishes ? HUGE_VALF : mean_square(unit);
  }
  emit(line, Rescale{line, unit, 1 / std::sqrt(square)});
}

void normalise_line(Normalisation kind, const VectorLine& line, float epsilon) {
  if (kind == Normalisation::softmax) return softmax_of(line);
  if (kind == Normalisation::log_softmax) return log_softmax_of(line);
  if (kind == Normalisation::rms_norm) return rms_norm_of(line, epsilon);
  layer_norm_of(line, epsilon);
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(normalise_line);

void normalise_with_vectors(Normalisation kind, const VectorLine& line, float epsilon) {
  HWY_DYNAMIC_DISPATCH(normalise_line)(kind, line, epsilon);
}

}  // namespace vkdrift
#endif
