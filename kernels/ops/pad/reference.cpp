#include "kernels/ops/pad/reference.hpp"

#include "kernels/ops/bounds.hpp"
#include "kernels/ops/pad/geometry.hpp"

namespace vkdrift {
namespace {

/// The element of the plain tensor that a cell of the padded one shows.
std::size_t origin_of(const PadGeometry& geometry, std::size_t cell) {
  std::size_t origin = 0;
  std::size_t stride = 1;
  for (const PadAxis& axis : geometry.axes) {
    // Mirrored without end, an axis repeats with this period.
    const std::size_t period = std::max<std::size_t>(2 * (axis.size - 1 + geometry.shift), 1);
    const std::size_t phase = (cell % axis.padded_size() + period - axis.before) % period;
    origin += stride * (phase < axis.size ? phase : period - phase - geometry.shift);
    cell /= axis.padded_size();
    stride *= axis.size;
  }
  return origin;
}

class PadReference : public Reference {
 public:
  PadReference(PadGeometry geometry, const Tensor& x) : geometry_(std::move(geometry)), x_(x) {}

  void read(std::size_t first, std::span<Expectation> block) const override {
    for (std::size_t i = 0; i < block.size(); ++i)
      block[i] = {.value = x_.get(origin_of(geometry_, first + i))};
  }

 private:
  PadGeometry geometry_;
  const Tensor& x_;
};

class GradientReference : public Reference {
 public:
  GradientReference(const PadGeometry& geometry, const Tensor& dy, const Precision& precision)
      : formats_{.arithmetic = is_float(dy.dtype()) ? precision.arithmetic : DType::i32,
                 .storage = precision.storage},
        totals_(element_count(geometry.result_shape())) {
    for (std::size_t cell = 0; cell < dy.count(); ++cell)
      totals_[origin_of(geometry, cell)].add(dy.get(cell), formats_);
  }

  void read(std::size_t first, std::span<Expectation> block) const override {
    for (std::size_t i = 0; i < block.size(); ++i)
      block[i] = totals_[first + i].expectation(formats_);
  }

 private:
  Formats formats_;
  std::vector<RunningTotal> totals_;
};

}  // namespace

std::unique_ptr<Reference> make_pad_reference(const ReferenceRequest& request) {
  const PadGeometry geometry(request.problem);
  const Tensor& input = request.inputs.at(geometry.input_name());
  if (geometry.is_gradient)
    return std::make_unique<GradientReference>(geometry, input, request.precision);
  return std::make_unique<PadReference>(geometry, input);
}

}  // namespace vkdrift
