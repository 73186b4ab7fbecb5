#include "kernels/ops/scatter/geometry.hpp"

namespace vkdrift {

Shape update_list_shape(const Shape& indices) {
  return indices.size() < 2 ? indices : Shape(indices.begin(), indices.end() - 1);
}

ScatterGeometry::ScatterGeometry(const Problem& problem)
    : has_default(problem.inputs.contains("default")),
      values_name(has_default ? "values" : "updates"),
      outputs(problem.output().count()) {
  const Shape& indices = problem.inputs.at("indices").shape;
  const Shape& output = problem.output().shape;
  const auto slice_begin = output.begin() + static_cast<std::ptrdiff_t>(index_rank(indices));
  updates = element_count(update_list_shape(indices));
  slice_size = element_count(Shape(slice_begin, output.end()));
  slot_strides = row_major_strides(Shape(output.begin(), slice_begin));
  if (has_default) {
    update_stride = problem.inputs.at(values_name).shape.empty() ? 0 : 1;
    element_stride = 0;
  } else {
    update_stride = slice_size;
    element_stride = 1;
  }
}

DType scatter_arithmetic(const Problem& problem, const Precision& precision) {
  if (!is_float(problem.output().dtype)) return DType::i32;
  const std::string values = ScatterGeometry(problem).values_name;
  return precision.float_arithmetic({problem.inputs.at(values).dtype});
}

}  // namespace vkdrift
