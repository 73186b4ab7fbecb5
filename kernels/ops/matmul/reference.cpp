#include "kernels/ops/matmul/product.hpp"

#include "kernels/tensor/quantised.hpp"

namespace vkdrift {

std::unique_ptr<Reference> make_matmul_reference(const ReferenceRequest& request) {
  const MatmulGeometry geometry(request.problem);
  const auto reader = [&](const char* name, const MatrixView& view) -> Product::Reader {
    return [&tensor = request.inputs.at(name), view](std::size_t batch, std::size_t row,
                                                     std::size_t column, std::span<double> values) {
      const std::size_t first = view.offset(batch, row, column);
      for (std::size_t j = 0; j < values.size(); ++j)
        values[j] = tensor.get(first + j * view.column_stride);
    };
  };
  const Product::Reader scales = [&weights = request.inputs.at("b"), view = geometry.b](
                                     std::size_t batch, std::size_t row, std::size_t column,
                                     std::span<double> values) {
    for (double& value : values)
      value = static_cast<float>(
          weights.data<Q4Block>()[view.offset(batch, row, column++) / quantised_block_length]
              .scale);
  };
  const DType b = request.inputs.at("b").dtype();
  return make_product_reference(
      {.batches = geometry.batches(),
       .m = geometry.m,
       .n = geometry.n,
       .k = geometry.k,
       .activation = geometry.activation,
       .formats = {matmul_arithmetic(request.problem, request.precision),
                   request.precision.storage},
       .terms = terms_of_products(request.inputs.at("a").dtype(), b),
       .rounds_factors = is_quantised(b) && !request.precision.holds(b),
       .a = reader("a", geometry.a),
       .b = reader("b", geometry.b),
       .scales = b == DType::q4_0 ? scales : nullptr,
       .bias = geometry.has_bias ? reader("bias", geometry.bias) : nullptr,
       .place = [m = geometry.m, n = geometry.n](
                    std::size_t batch, std::size_t row,
                    std::size_t column) { return (batch * m + row) * n + column; }},
      request.pool);
}

}  // namespace vkdrift
