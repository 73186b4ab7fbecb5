#include "kernels/ops/normalise/geometry.hpp"

#include <algorithm>
#include <cmath>
#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/bounds.hpp"
#include "kernels/ops/sums.hpp"
#include "kernels/ops/vulkan_math.hpp"

namespace vkdrift {

namespace {

/// Keeps a few figures per line, and makes each element from them.
class LineReference : public Reference {
 public:
  LineReference(Normalisation kind, const ReferenceRequest& request)
      : kind_(kind),
        geometry_(request.problem),
        inputs_(request.inputs),
        x_(request.inputs.at("x")),
        formats_{request.precision.float_arithmetic({request.problem.inputs.at("x").dtype}),
                 request.precision.storage},
        admits_vulkan_(request.admits_vulkan()),
        lines_(geometry_.lines) {
    request.pool.for_ranges(geometry_.lines, 1 + task_size / (geometry_.extent + 1),
                            [this](std::size_t begin, std::size_t end) {
                              std::vector<double> values(geometry_.extent);
                              for (std::size_t line = begin; line < end; ++line) {
                                for (std::size_t i = 0; i < values.size(); ++i)
                                  values[i] = x_at(geometry_.place(line, i));
                                lines_[line] =
                                    is_norm(kind_) ? moments_of(values) : exponentials_of(values);
                              }
                            });
  }

  void read(std::size_t first, std::span<Expectation> block) const override {
    for (std::size_t i = 0; i < block.size(); ++i) {
      const Line& line = lines_[geometry_.line_of(first + i)];
      Expectation want =
          is_norm(kind_) ? standardised(line, first + i) : share(line, x_at(first + i));
      want.bound += formats_.storage_error(want.value, want.bound);
      block[i] = want;
    }
  }

 private:
  struct Line {
    double centre = 0;   ///< the maximum, the mean, or 0 for rms_norm
    double divisor = 0;  ///< the sum of exponentials, or the deviation
    double centre_error = 0;
    double error = 0;          ///< of the divisor's sum, as a share of it
    double running_share = 1;  ///< that a plain running sum gives of that
  };

  [[nodiscard]] double x_at(std::size_t index) const { return upcast(x_.get(index), DType::f32); }

  /// The roundings of an exponential, beyond a careful one's 3. Rounding its argument costs as many
  /// as that is large.
  [[nodiscard]] double roundings_at(double gap) const {
    return std::fmin(gap, 200) + (admits_vulkan_ ? VulkanMath(formats_).exp_ulps(gap) : 0);
  }

  [[nodiscard]] Line exponentials_of(const std::vector<double>& values) const {
    Line line{.centre = -HUGE_VAL};
    for (const double x : values) line.centre = std::fmax(line.centre, x);
    SumTrace trace;
    double roundings = 0;
    for (const double x : values) {
      const double term = std::exp(x - line.centre);
      line.divisor += term;
      trace.add(term, formats_.arithmetic);
      if (term > 0) roundings += term * roundings_at(line.centre - x);
    }
    const Expectation sum = expect_of_sum(trace, formats_);
    line.error =
        sum.bound / line.divisor + formats_.rounding_error(6 + roundings / line.divisor, 1);
    line.running_share = 1 + sum.running_error / line.divisor;
    return line;
  }

  [[nodiscard]] Line moments_of(const std::vector<double>& values) const {
    const auto count = static_cast<double>(values.size());
    const auto error_of = [this](const SumTrace& trace) {
      const Expectation sum = expect_of_sum(trace, formats_);
      return std::max(sum.bound, std::abs(sum.running_error) + sum.bound / 2);
    };
    Line line;
    if (kind_ == Normalisation::layer_norm) {
      SumTrace terms;
      for (const double x : values) terms.add(x, formats_.arithmetic);
      line.centre = terms.sum / count;
      line.centre_error = (error_of(terms) + formats_.rounding_error(2, terms.magnitude)) / count;
    }
    for (const double x : values) line.divisor += (x - line.centre) * (x - line.centre) / count;
    // A power of two keeps the squares in range, and rounding as they do in a kernel.
    const double unit = std::isnormal(line.divisor) ? std::ldexp(1, std::ilogb(line.divisor)) : 1;
    const Rounding rounded(formats_.arithmetic);
    SumTrace squares;
    for (const double x : values)
      squares.add(rounded(std::pow(x - line.centre, 2) / unit), formats_.arithmetic);
    // The root halves it.
    line.error = formats_.rounding_error(admits_vulkan_ ? 15 : 8, 1) +
                 (std::isnormal(line.divisor) ? error_of(squares) / squares.sum / 2 : 0);
    line.divisor = std::sqrt(line.divisor + geometry_.epsilon);
    return line;
  }

  [[nodiscard]] Expectation share(const Line& line, double x) const {
    const FloatFormat& format = spacing_of(formats_.arithmetic);
    const double gap = line.centre - x;
    if (kind_ == Normalisation::log_softmax) {
      const double value = -gap - std::log(line.divisor);
      const double of_log = admits_vulkan_ ? VulkanMath(formats_).log(line.divisor).error : 0;
      return {.value = value,
              .bound = line.error + of_log + 4 * format.ulp(value),
              .running_error = -std::log(line.running_share),
              .lost_terms_error = geometry_.extent >= 16 ? 1.0 / 16 : 0};
    }
    const double value = std::exp(-gap) / line.divisor;
    return {.value = value,
            .bound = std::min(line.error + roundings_at(gap) * format.epsilon, 0.125) * value +
                     2 * format.smallest_subnormal(),
            .running_error = value / line.running_share - value};
  }

  [[nodiscard]] Expectation standardised(const Line& line, std::size_t index) const {
    const auto optional = [&](const char* name, std::size_t stride, double absent) {
      const auto found = inputs_.find(name);
      return found == inputs_.end()
                 ? absent
                 : upcast(found->second.get(index % geometry_.extent * stride), DType::f32);
    };
    const double scale = optional("scale", geometry_.scale_stride, 1);
    const double z = (x_at(index) - line.centre) / line.divisor;
    const double value = z * scale + optional("bias", geometry_.bias_stride, 0);
    // The mean's error moves every element. It reaches the variance only squared.
    const double shift = line.centre_error / line.divisor;
    // Models apply rms_norm's scale as an op of its own.
    const bool may_store = kind_ == Normalisation::rms_norm && inputs_.contains("scale");
    const double error = shift + std::abs(z) * std::min(shift * shift, 1.0) +
                         line.error * std::abs(z) +
                         (may_store ? spacing_of(formats_.storage).ulp(z) / 2 : 0);
    return {.value = value,
            .bound = error * std::abs(scale) + spacing_of(formats_.arithmetic).ulp(value),
            .flush_slack = formats_.sum_flush_slack(2, 1) *
                           (1 + std::abs(z) + std::abs(scale) * (1 + 1 / line.divisor)),
            .lost_terms_error = geometry_.extent >= 16 ? z * scale / 32 : 0};
  }

  Normalisation kind_;
  LineGeometry geometry_;
  const NamedTensors& inputs_;
  const Tensor& x_;
  Formats formats_;
  bool admits_vulkan_;
  std::vector<Line> lines_;
};

}  // namespace

std::unique_ptr<Reference> make_normalise_reference(Normalisation kind,
                                                    const ReferenceRequest& request) {
  return std::make_unique<LineReference>(kind, request);
}

}  // namespace vkdrift
