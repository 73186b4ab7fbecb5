#include "kernels/ops/reduce/reference.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/bounds.hpp"
#include "kernels/ops/reduce/geometry.hpp"

namespace vkdrift {
namespace {

constexpr std::size_t chunk_size = 65536;

/// The most stages that a staged sum of this length has.
double stage_count(double length) {
  return length <= 30 ? 1 : 1 + stage_count(std::sqrt(length) + 2);
}

class MeanReference : public Reference {
 public:
  explicit MeanReference(const ReferenceRequest& request)
      : geometry_(request.problem),
        formats_{.arithmetic = request.precision.float_arithmetic({request.inputs.at("x").dtype()}),
                 .storage = request.precision.storage},
        length_(static_cast<double>(geometry_.length)),
        stages_(stage_count(length_)),
        chunks_(ceil_div(geometry_.length, chunk_size)),
        partials_(geometry_.outputs * chunks_) {
    const Tensor& x = request.inputs.at("x");
    const std::size_t grain = ceil_div(chunk_size, std::max<std::size_t>(geometry_.length, 1));
    request.pool.for_ranges(partials_.size(), grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i)
        partials_[i] = sum_chunk(x, i / chunks_, i % chunks_);
    });
  }

  void read(std::size_t first, std::span<Expectation> block) const override {
    for (std::size_t i = 0; i < block.size(); ++i) {
      Partial total;
      for (std::size_t chunk = 0; chunk < chunks_; ++chunk) {
        total.sum += partials_[(first + i) * chunks_ + chunk].sum;
        total.magnitude += partials_[(first + i) * chunks_ + chunk].magnitude;
      }
      const double magnitude = total.magnitude / length_;
      block[i] = {.value = total.sum / length_,
                  .bound = bound(magnitude),
                  .flush_slack = formats_.sum_flush_slack(length_, magnitude)};
    }
  }

 private:
  struct Partial {
    double sum = 0;
    double magnitude = 0;
  };

  [[nodiscard]] Partial sum_chunk(const Tensor& x, std::size_t output, std::size_t chunk) const {
    const std::size_t start = chunk * chunk_size;
    const std::size_t stride = geometry_.rows.strides[0];
    Partial partial;
    geometry_.rows.for_each_run(
        output * geometry_.length + start, std::min(chunk_size, geometry_.length - start),
        [&](std::size_t /*done*/, std::size_t offset, std::size_t length) {
          for (std::size_t i = 0; i < length; ++i) {
            const double term = upcast(x.get(offset + i * stride), DType::f32);
            partial.sum += term;
            partial.magnitude += std::abs(term);
          }
        });
    return partial;
  }

  /// `magnitude` is the mean of the terms' absolute values. See docs/accuracy.md.
  [[nodiscard]] double bound(double magnitude) const {
    if (magnitude == 0) return 0;
    constexpr double division_roundings = 3;
    const double typical = std::sqrt(length_) + 4;
    const double roundings = std::min(length_ - 1, typical) + division_roundings;
    const double arithmetic = formats_.addition_error(roundings, magnitude);
    if (formats_.storage == DType::f32) {
      return arithmetic + 2 * length_ * f32_format.smallest_subnormal();
    }
    const bool narrows = formats_.arithmetic != formats_.storage;
    const double stores = narrows ? (stages_ + 1) * f16_format.epsilon * magnitude : 0;
    return arithmetic + stores + typical * f16_format.smallest_subnormal();
  }

  ReduceGeometry geometry_;
  Formats formats_;
  double length_;
  double stages_;
  std::size_t chunks_;
  std::vector<Partial> partials_;
};

}  // namespace

std::unique_ptr<Reference> make_mean_reference(const ReferenceRequest& request) {
  return std::make_unique<MeanReference>(request);
}

}  // namespace vkdrift
