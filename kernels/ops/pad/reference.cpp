#include "kernels/ops/pad/geometry.hpp"

#include "kernels/ops/sums.hpp"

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

}  // namespace

std::unique_ptr<Reference> make_pad_reference(const ReferenceRequest& request) {
  const PadGeometry geometry(request.problem);
  const Tensor& input = request.inputs.at(geometry.input_name());
  if (!geometry.is_gradient)
    return reference_by_element([geometry, &input](std::size_t i) {
      return Expectation{input.get(origin_of(geometry, i))};
    });
  const Formats formats{
      .arithmetic = is_float(input.dtype()) ? request.precision.arithmetic : DType::i32,
      .storage = request.precision.storage};
  std::vector<SumTrace> totals(element_count(geometry.result_shape()));
  for (std::size_t cell = 0; cell < input.count(); ++cell)
    totals[origin_of(geometry, cell)].add(input.get(cell), formats.arithmetic);
  return reference_by_element([formats, totals = std::move(totals)](std::size_t i) {
    return expect_of_total(totals[i], formats);
  });
}

}  // namespace vkdrift
