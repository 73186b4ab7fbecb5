#include "kernels/ops/reduce/error_model.hpp"

#include "kernels/ops/reduce/geometry.hpp"
#include "kernels/tensor/shape.hpp"

namespace vkdrift {

ErrorModel::ErrorModel(const Formats& formats, std::size_t length)
    : formats_(formats),
      length_(static_cast<double>(length)),
      addition_roundings_(std::clamp(length_ - 1, 0.0, std::sqrt(length_) + 4)) {
  double staged_additions = 0;
  for (std::size_t extent = length; extent > 1;) {
    const std::size_t window = staged_window(extent);
    extent = ceil_div(extent, window);
    stages_ += 1;
    stored_partials_ += static_cast<double>(extent);
    staged_additions += static_cast<double>(ceil_div(window, 4) + 3);
  }
  // Half has no room for the margin that admits other orders.
  if (formats.arithmetic == DType::f16)
    addition_roundings_ = std::min(addition_roundings_, staged_additions / 2);
}

Expectation ErrorModel::sum(double value, double magnitude) const {
  const double stores = narrows() ? stages_ * f16_format.epsilon * magnitude : 0;
  return {.value = value,
          .bound = formats_.addition_error(addition_roundings_, magnitude) + stores,
          .flush_slack = formats_.sum_flush_slack(length_, magnitude)};
}

Expectation ErrorModel::mean(double sum, double magnitude) const {
  magnitude /= length_;
  Expectation mean{.value = sum / length_,
                   .flush_slack = formats_.sum_flush_slack(length_, magnitude)};
  if (magnitude == 0) return mean;
  constexpr double division_roundings = 3;
  mean.bound = formats_.addition_error(addition_roundings_ + division_roundings, magnitude);
  if (formats_.storage == DType::f32) {
    mean.bound += 2 * length_ * f32_format.smallest_subnormal();
    return mean;
  }
  if (narrows()) mean.bound += (stages_ + 1) * f16_format.epsilon * magnitude;
  const double step = f16_format.smallest_subnormal();
  mean.bound += std::min((std::sqrt(length_) + 4) * step, std::max(magnitude / 8, 16 * step));
  return mean;
}

Expectation ErrorModel::product(double value) const {
  if (length_ < 2) return {.value = value};
  const double roundings = (length_ - 1) * spacing_of(formats_.arithmetic).epsilon +
                           (narrows() ? stored_partials_ * f16_format.epsilon : 0);
  const double underflow =
      std::min(length_, 16.0) * spacing_of(formats_.storage).smallest_subnormal();
  return {.value = value,
          .bound = std::min(std::expm1(roundings), 0.125) * std::abs(value) + underflow};
}

}  // namespace vkdrift
