#include "kernels/ops/conv/cpu.hpp"

#include <vector>

#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/matmul/cpu_panels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/conv/cpu_depthwise.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vkdrift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// How much of the padded input so many results read.
std::size_t reach(const ConvAxis& axis, std::size_t results) {
  return (results - 1) * axis.stride + (axis.window - 1) * axis.dilation + 1;
}

/// Convolves bands of rows of one plane, from a padded copy. Each of the copy's rows is sorted into
/// phases by the column's remainder over the stride, so that any tap reads consecutive values.
class Bands {
 public:
  Bands(const ConvGeometry& geometry, Tensors tensors, std::size_t band)
      : geometry_(geometry),
        tensors_(tensors),
        phase_length_(
            round_up(ceil_div(reach(columns_, columns_.output), columns_.stride), most_lanes) +
            most_lanes),
        padded_(reach(rows_, round_up(band, 4)), columns_.stride * phase_length_),
        spare_(1, columns_.input),
        sums_(1, round_up(band, 4) * columns_.output + most_lanes),
        weights_(geometry.taps()) {
    for (std::size_t tap = 0; tap < geometry.taps(); ++tap)
      offsets_.push_back(tap / columns_.window * rows_.dilation * padded_.stride() +
                         place_of(tap % columns_.window * columns_.dilation));
  }

  void convolve(std::size_t plane, std::size_t row, std::size_t count) {
    const std::size_t channel = plane % geometry_.groups;
    for (std::size_t i = 0; i < reach(rows_, count); ++i) {
      if (const std::size_t y = rows_.source(row, 0) + i; y < rows_.input) {
        copy_row((plane * rows_.input + y) * columns_.input, padded_[i]);
      } else {
        std::fill(padded_[i], padded_[i + 1], 0.0F);
      }
    }
    copy_run(*tensors_[1], channel * weights_.size(), 1, weights_.size(), weights_.data());
    const std::size_t width = columns_.output;
    const std::size_t first = plane * geometry_.pixels() + row * width;
    const Tensor& x = *tensors_[0];
    const std::byte* upcoming =
        x.bytes().data() +
        format_of(x.dtype()).size_of((plane * rows_.input + (row + count) * rows_.stride) *
                                     columns_.input);
    const std::byte* results =
        tensors_[2]->bytes().data() + format_of(tensors_[2]->dtype()).size_of(first);
    for (std::size_t i = 0; i < count; i += 4)
      sum_four_rows(padded_[i * rows_.stride], sums_[0] + i * width,
                    upcoming + i * width * sizeof(float), results + i * width * sizeof(float));
    const float bias = geometry_.has_bias ? tensors_[3]->get<float>(channel) : 0;
    if (geometry_.has_bias || geometry_.activation != Activation::none)
      activate_sums(&bias, 0, geometry_.activation, count * width, sums_[0]);
    store_block(sums_[0], count * width, *tensors_[2], first);
  }

 private:
  static constexpr std::size_t most_lanes = 16;
  using Tag = hn::CappedTag<float, most_lanes>;

  [[nodiscard]] std::size_t place_of(std::size_t padded_column) const {
    return padded_column % columns_.stride * phase_length_ + padded_column / columns_.stride;
  }

  void copy_row(std::size_t first, float* row) const {
    const std::size_t before = columns_.before;
    const std::size_t stride = columns_.stride;
    const std::size_t count =
        std::clamp(reach(columns_, columns_.output), before, before + columns_.input) - before;
    const float* x = load_block(*tensors_[0], first, count, spare_[0]);
    if (stride == 1 && count >= hn::Lanes(Tag())) {
      for (std::size_t next = 0; next < count; next += hn::Lanes(Tag())) {
        const std::size_t i = std::min(next, count - hn::Lanes(Tag()));
        hn::StoreU(hn::LoadU(Tag(), x + i), Tag(), row + before + i);
      }
      return;
    }
    for (std::size_t start = 0; start < std::min(stride, count); ++start) {
      std::size_t place = place_of(before + start);
      for (std::size_t i = start; i < count; i += stride) row[place++] = x[i];
    }
  }

  /// From right to left, since a row's last vector may run into the next row. Meanwhile it fetches
  /// the next band, and the lines that the results go to.
  void sum_four_rows(const float* padded, float* sums, const std::byte* upcoming,
                     const std::byte* results) const {
    const Tag tag;
    const std::size_t down = rows_.stride * padded_.stride();
    const std::size_t width = columns_.output;
    for (std::size_t x = round_up(width, hn::Lanes(tag)); x > 0;) {
      x -= hn::Lanes(tag);
      for (std::size_t byte = 0; byte < 16 * hn::Lanes(tag); byte += 64) {
        __builtin_prefetch(upcoming + 16 * x + byte);
        __builtin_prefetch(results + 16 * x + byte);
      }
      auto sum0 = hn::Zero(tag);
      auto sum1 = sum0;
      auto sum2 = sum0;
      auto sum3 = sum0;
      for (std::size_t tap = 0; tap < weights_.size(); ++tap) {
        const float* from = padded + offsets_[tap] + x;
        const auto weight = hn::Set(tag, weights_[tap]);
        sum0 = hn::MulAdd(weight, hn::LoadU(tag, from), sum0);
        sum1 = hn::MulAdd(weight, hn::LoadU(tag, from + down), sum1);
        sum2 = hn::MulAdd(weight, hn::LoadU(tag, from + 2 * down), sum2);
        sum3 = hn::MulAdd(weight, hn::LoadU(tag, from + 3 * down), sum3);
      }
      hn::StoreU(sum0, tag, sums + x);
      hn::StoreU(sum1, tag, sums + width + x);
      hn::StoreU(sum2, tag, sums + 2 * width + x);
      hn::StoreU(sum3, tag, sums + 3 * width + x);
    }
  }

  const ConvGeometry& geometry_;
  const ConvAxis rows_ = geometry_.rows;
  const ConvAxis columns_ = geometry_.columns;
  Tensors tensors_;
  std::size_t phase_length_;
  Panel<float> padded_;
  Panel<float> spare_;
  Panel<float> sums_;
  std::vector<float> weights_;
  std::vector<std::size_t> offsets_;
};

void convolve_planes(const ConvGeometry& geometry, Tensors tensors, ThreadPool& pool) {
  const std::size_t height = geometry.rows.output;
  const std::size_t band =
      round_up(ceil_div(height, ceil_div(geometry.pixels(), 2 * block_size)), 4);
  const std::size_t bands = ceil_div(height, band);
  pool.for_each_with(
      geometry.images * geometry.groups * bands,
      ceil_div(task_size, band * geometry.columns.output),
      [&] { return Bands(geometry, tensors, band); },
      [&](Bands& own, std::size_t index) {
        const std::size_t row = index % bands * band;
        own.convolve(index / bands, row, std::min(band, height - row));
      });
}

}  // namespace vkdrift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vkdrift {

HWY_EXPORT(convolve_planes);

HostCall depthwise_conv_call(const ConvGeometry& geometry) {
  // Otherwise a padded copy would be mostly what no tap reads.
  const auto is_compact = [](const ConvAxis& axis) {
    return axis.stride <= 4 && axis.dilation <= 32;
  };
  if (geometry.channels_last || geometry.output.count() == 0 || !is_compact(geometry.rows) ||
      !is_compact(geometry.columns))
    return implicit_conv_call(geometry, DType::f32);
  return [geometry](Tensors tensors, ThreadPool& pool) {
    HWY_DYNAMIC_DISPATCH(convolve_planes)(geometry, tensors, pool);
  };
}

}  // namespace vkdrift
#endif
