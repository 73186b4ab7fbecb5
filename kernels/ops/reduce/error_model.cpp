#include "kernels/ops/reduce/error_model.hpp"

#include "kernels/ops/reduce/geometry.hpp"
#include "kernels/tensor/shape.hpp"

namespace vkdrift {

ErrorModel::ErrorModel(const Formats& formats, std::size_t length)
    : formats_(formats), length_(static_cast<double>(length)) {
  for (std::size_t extent = length; extent > 1;) {
    extent = ceil_div(extent, staged_window(extent));
    stages_ += 1;
    stored_partials_ += static_cast<double>(extent);
  }
}

Expectation ErrorModel::sum(const SumTrace& trace) const {
  Expectation sum = expect_of_sum(trace, formats_);
  if (narrows() && stages_ > 0 && std::isfinite(sum.value))
    sum.bound += f16_format.epsilon * ((stages_ - 1) * trace.reach(2) + std::abs(sum.value));
  return sum;
}

Expectation ErrorModel::mean(const SumTrace& trace) const {
  Expectation mean = sum(trace);
  mean.value /= length_;
  if (trace.magnitude == 0 || !std::isfinite(mean.value)) return mean;
  // A division, or a rounded reciprocal and a product; and the store of an unfused mean's
  // quotients.
  mean.bound +=
      (3 * spacing_of(formats_.arithmetic).epsilon + (narrows() ? f16_format.epsilon : 0)) *
      trace.reach(2);
  for (double* part : {&mean.bound, &mean.deviation, &mean.running_error}) *part /= length_;

  const double step = spacing_of(formats_.storage).smallest_subnormal();
  mean.bound += formats_.storage == DType::f32
                    ? 2 * length_ * step
                    : std::min((std::sqrt(length_) + 4) * step,
                               std::max(trace.magnitude / length_ / 8, 16 * step));
  return mean;
}

Expectation ErrorModel::product(double value, bool rounds_independently) const {
  if (length_ < 2) return {.value = value};
  const auto worth = [&](double count) {
    return rounds_independently ? std::min(count, 4 + deviations_in_bound / 4 * std::sqrt(count))
                                : count;
  };
  const double roundings = worth(length_ - 1) * spacing_of(formats_.arithmetic).epsilon +
                           (narrows() ? worth(stored_partials_) * f16_format.epsilon : 0);
  const double underflow =
      std::min(length_, 16.0) * spacing_of(formats_.storage).smallest_subnormal();
  return {.value = value,
          .bound = std::min(std::expm1(roundings), 0.125) * std::abs(value) + underflow};
}

}  // namespace vkdrift
