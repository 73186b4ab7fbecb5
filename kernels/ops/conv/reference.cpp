#include "kernels/ops/conv/geometry.hpp"

#include "kernels/ops/matmul/product.hpp"

namespace vkdrift {

/// For each image and group, its filters times its patches.
std::unique_ptr<Reference> make_conv_reference(const ReferenceRequest& request) {
  const ConvGeometry geometry(request.problem);
  const Tensor& x = request.inputs.at("x");
  const Tensor& w = request.inputs.at("w");
  const auto filter_of = [geometry](std::size_t batch, std::size_t row) {
    return batch % geometry.groups * geometry.filters + row;
  };
  Product product{
      .batches = geometry.images * geometry.groups,
      .m = geometry.filters,
      .n = geometry.pixels(),
      .k = geometry.terms(),
      .activation = geometry.activation,
      .formats = {matmul_arithmetic(request.problem, request.precision), request.precision.storage},
      .terms = terms_of_products(x.dtype(), w.dtype())};
  product.a = [=, &w](std::size_t batch, std::size_t row, std::size_t term,
                      std::span<double> values) {
    w.read(filter_of(batch, row) * geometry.terms() + term, values);
  };
  product.b = [geometry, &x](std::size_t batch, std::size_t term, std::size_t pixel,
                             std::span<double> values) {
    const auto [channel, tap] = geometry.channel_and_tap(term);
    const ConvAxis& rows = geometry.rows;
    const ConvAxis& columns = geometry.columns;
    for (double& value : values) {
      const std::size_t down = rows.source(pixel / columns.output, tap / columns.window);
      const std::size_t across = columns.source(pixel++ % columns.output, tap % columns.window);
      value = down < rows.input && across < columns.input
                  ? x.get(geometry.input_place(
                        batch / geometry.groups,
                        batch % geometry.groups * geometry.channels + channel, down, across))
                  : 0;
    }
  };
  if (geometry.has_bias)
    product.bias = [=, &bias = request.inputs.at("bias")](std::size_t batch, std::size_t row,
                                                          std::size_t, std::span<double> values) {
      std::ranges::fill(values, bias.get(filter_of(batch, row)));
    };
  product.place = [=](std::size_t batch, std::size_t row, std::size_t pixel) {
    return geometry.output_place(batch / geometry.groups, filter_of(batch, row), pixel);
  };
  return make_product_reference(std::move(product), request.pool);
}

}  // namespace vkdrift
