#include "kernels/ops/binary/reference.hpp"

#include <cmath>
#include <vector>

#include "kernels/ops/bounds.hpp"
#include "kernels/ops/vulkan_math.hpp"
#include "kernels/tensor/strided_view.hpp"

namespace vkdrift {
namespace {

/// What a careful kernel reaches, in ULP of the arithmetic format. See docs/accuracy.md.
inline double allowed_ulps(BinaryKind kind, double a, double b, double value,
                           const FloatFormat& format) {
  switch (kind) {
    case BinaryKind::minimum:
    case BinaryKind::maximum:
      return 0;
    case BinaryKind::prelu:
      return a < 0 ? 1 : 0;
    case BinaryKind::elu_grad:
      return b < 0 ? 3 : 0;
    case BinaryKind::div:
      return 2.5;
    case BinaryKind::floor_div:
      return std::abs(value) * format.epsilon <= 0.25 ? 0 : 3;
    case BinaryKind::squared_difference:
      return 5;
    case BinaryKind::atan2:
      return 6;
    case BinaryKind::pow:
      return 4 + std::abs(std::log2(format.ulp(value) / format.epsilon)) / 16;
    default:
      return 1;
  }
}

[[gnu::always_inline]] inline double bound_of(BinaryKind kind, const Formats& formats, double a,
                                              double b, double value) {
  return formats.formula_bound(value,
                               allowed_ulps(kind, a, b, value, spacing_of(formats.arithmetic)));
}

/// With the errors that Vulkan allows the op's textbook formula.
Approximate textbook(BinaryKind kind, const VulkanMath& math, double a, double b, double value) {
  if (kind == BinaryKind::atan2) return math.arctangent(value);
  if (kind == BinaryKind::pow) return math.exp2(math.multiply(b, math.log(std::abs(a), 2)));
  if (kind == BinaryKind::mod) return math.subtract(a, math.multiply(b, std::floor(a / b)));
  return value;
}

class Operand {
 public:
  Operand(const Tensor& tensor, const Shape& result, DType upcast_to)
      : tensor_(tensor), view_(broadcast_view(tensor.shape(), result)), upcast_to_(upcast_to) {}

  [[nodiscard]] std::vector<double> read(std::size_t first, std::size_t count) const {
    std::vector<double> values(count);
    const std::size_t stride = view_.strides[0];
    view_.for_each_run(first, count, [&](std::size_t done, std::size_t offset, std::size_t size) {
      for (std::size_t i = 0; i < size; ++i) values[done + i] = tensor_.get(offset + i * stride);
    });
    if (!is_float(tensor_.dtype()))
      std::ranges::transform(values, values.begin(),
                             [&](double x) { return upcast(x, upcast_to_); });
    return values;
  }

  /// The value at a position, then zero if a device may flush it.
  [[nodiscard]] std::vector<double> readings(std::size_t position) const {
    std::vector<double> values = read(position, 1);
    if (values[0] != 0 && std::abs(values[0]) < f32_format.smallest_normal) {
      values.push_back(std::copysign(0.0, values[0]));
    }
    return values;
  }

 private:
  const Tensor& tensor_;
  StridedView view_;
  DType upcast_to_;
};

class BinaryReference : public Reference {
 public:
  BinaryReference(const BinaryFormula& formula, const ReferenceRequest& request)
      : formula_(formula),
        admits_vulkan_(request.admits_vulkan()),
        formats_{.arithmetic = formula.arithmetic(request.problem, request.precision),
                 .storage = request.precision.storage},
        a_(request.inputs.at("a"), request.problem.output().shape, formats_.arithmetic),
        b_(request.inputs.at("b"), request.problem.output().shape, formats_.arithmetic) {}

  void read(std::size_t first, std::span<Expectation> block) const override {
    const std::vector<double> a = a_.read(first, block.size());
    const std::vector<double> b = b_.read(first, block.size());
    if (formats_.arithmetic == DType::i32 || formula_.result == ResultType::boolean ||
        admits_vulkan_) {
      for (std::size_t i = 0; i < block.size(); ++i) block[i] = expect(a[i], b[i]);
      return;
    }
    // The same in two loops, which leaves no call in the second and keeps the formats in registers.
    const BinaryKind kind = formula_.kind;
    const Formats formats = formats_;
    for (std::size_t i = 0; i < block.size(); ++i) block[i] = {exact_real(kind, a[i], b[i])};
    for (std::size_t i = 0; i < block.size(); ++i)
      block[i].bound = bound_of(kind, formats, a[i], b[i], block[i].value);
  }

  [[nodiscard]] std::vector<Alternative> alternatives(std::size_t index) const override {
    std::vector<Alternative> result;
    if (formats_.arithmetic == DType::i32) return result;
    bool flushed = false;
    for (const double a : a_.readings(index)) {
      for (const double b : b_.readings(index)) {
        if (flushed) result.push_back({expect(a, b), flushed});
        for (const double ulps : admits_vulkan_ ? std::vector{0.0, -2.5, 2.5} : std::vector{0.0}) {
          if (const auto other = other_quotient(a, b, ulps)) result.push_back({*other, flushed});
        }
        flushed = true;  // only the first pair is as stored
      }
    }
    return result;
  }

 private:
  [[nodiscard]] Expectation expect(double a, double b) const {
    if (formats_.arithmetic == DType::i32) return {.value = exact_integer(formula_.kind, a, b)};
    const double value = exact_real(formula_.kind, a, b);
    if (formula_.result == ResultType::boolean) return {.value = value};
    const VulkanMath math(formats_);
    return {value,
            std::max(bound_of(formula_.kind, formats_, a, b, value),
                     admits_vulkan_ ? math.bound(value, textbook(formula_.kind, math, a, b, value))
                                    : 0)};
  }

  /// The answer of `floor_div` or `mod` by way of a quotient that is so many ULP off, and was then
  /// rounded to the other side of an integer.
  [[nodiscard]] std::optional<Expectation> other_quotient(double a, double b, double ulps) const {
    const bool is_mod = formula_.kind == BinaryKind::mod;
    if (!is_mod && formula_.kind != BinaryKind::floor_div) return std::nullopt;
    // For an infinite dividend, NumPy's floor_div gives NaN where TensorFlow's gives infinity.
    if (std::isinf(a)) return Expectation{.value = NAN};

    const FloatFormat& format = spacing_of(formats_.arithmetic);
    const double rounded = std::floor(format.round(a / b + ulps * format.ulp(a / b)));
    const bool straddles = std::abs(rounded - exact_real(BinaryKind::floor_div, a, b)) == 1 &&
                           std::abs(rounded) * format.epsilon < 1;
    if (!straddles) return std::nullopt;
    if (!is_mod) return Expectation{.value = rounded, .bound = formats_.formula_bound(rounded, 0)};
    const double value = rounded == 0 ? a : a - rounded * b;
    return Expectation{.value = value,
                       .bound = format.ulp(a) + formats_.storage_error(value, format.ulp(a))};
  }

  BinaryFormula formula_;
  bool admits_vulkan_;
  Formats formats_;
  Operand a_;
  Operand b_;
};

}  // namespace

std::unique_ptr<Reference> make_binary_reference(const BinaryFormula& formula,
                                                 const ReferenceRequest& request) {
  return std::make_unique<BinaryReference>(formula, request);
}

}  // namespace vkdrift
