#include "kernels/ops/normalise/geometry.hpp"

#include <algorithm>
#include <cmath>
#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/bounds.hpp"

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
        sum_roundings_(std::sqrt(static_cast<double>(geometry_.extent))),
        lines_(geometry_.lines) {
    request.pool.for_ranges(geometry_.lines, 1 + task_size / (geometry_.extent + 1),
                            [this](std::size_t begin, std::size_t end) {
                              std::vector<double> values(geometry_.extent);
                              for (std::size_t line = begin; line < end; ++line) {
                                for (std::size_t i = 0; i < values.size(); ++i)
                                  values[i] = x_at(geometry_.place(line, i));
                                lines_[line] = kind_ == Normalisation::layer_norm
                                                   ? moments_of(values)
                                                   : exponentials_of(values);
                              }
                            });
  }

  void read(std::size_t first, std::span<Expectation> block) const override {
    for (std::size_t i = 0; i < block.size(); ++i) {
      const Line& line = lines_[geometry_.line_of(first + i)];
      Expectation want = kind_ == Normalisation::layer_norm ? standardised(line, first + i)
                                                            : share(line, x_at(first + i));
      want.bound += formats_.storage_error(want.value, want.bound);
      block[i] = want;
    }
  }

 private:
  struct Line {
    double centre = 0;   ///< the maximum, or the mean
    double divisor = 0;  ///< the sum of exponentials, or the deviation
    double reach = 0;    ///< how much the roundings of the terms weigh in it
  };

  [[nodiscard]] double x_at(std::size_t index) const { return upcast(x_.get(index), DType::f32); }

  static Line exponentials_of(const std::vector<double>& values) {
    Line line{.centre = -HUGE_VAL};
    for (const double x : values) line.centre = std::fmax(line.centre, x);
    for (const double x : values) {
      const double term = std::exp(x - line.centre);
      line.divisor += term;
      if (term > 0) line.reach += term * (line.centre - x);
    }
    line.reach /= line.divisor;
    return line;
  }

  [[nodiscard]] Line moments_of(const std::vector<double>& values) const {
    const auto count = static_cast<double>(values.size());
    Line line;
    for (const double x : values) {
      line.centre += x;
      line.reach += std::abs(x) / count;
    }
    line.centre /= count;
    for (const double x : values) line.divisor += (x - line.centre) * (x - line.centre) / count;
    line.divisor = std::sqrt(line.divisor + geometry_.epsilon);
    return line;
  }

  [[nodiscard]] Expectation share(const Line& line, double x) const {
    const FloatFormat& format = spacing_of(formats_.arithmetic);
    const double gap = line.centre - x;
    const double of_sum = 6 + line.reach + sum_roundings_;
    if (kind_ == Normalisation::log_softmax) {
      const double value = -gap - std::log(line.divisor);
      return {.value = value, .bound = formats_.addition_error(of_sum, 1) + 4 * format.ulp(value)};
    }
    const double value = std::exp(-gap) / line.divisor;
    return {.value = value,
            .bound = formats_.addition_error(of_sum + std::fmin(gap, 200), value) +
                     2 * format.smallest_subnormal()};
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
    const double shift = formats_.addition_error(2 + sum_roundings_, line.reach) / line.divisor;
    const double error = shift + std::abs(z) * std::min(shift * shift, 1.0) +
                         formats_.addition_error(8 + sum_roundings_, std::abs(z));
    return {.value = value,
            .bound = error * std::abs(scale) + spacing_of(formats_.arithmetic).ulp(value),
            .flush_slack = formats_.sum_flush_slack(2, 1) *
                           (1 + std::abs(z) + std::abs(scale) * (1 + 1 / line.divisor))};
  }

  Normalisation kind_;
  LineGeometry geometry_;
  const NamedTensors& inputs_;
  const Tensor& x_;
  Formats formats_;
  double sum_roundings_;
  std::vector<Line> lines_;
};

}  // namespace

std::unique_ptr<Reference> make_normalise_reference(Normalisation kind,
                                                    const ReferenceRequest& request) {
  return std::make_unique<LineReference>(kind, request);
}

}  // namespace vkdrift
