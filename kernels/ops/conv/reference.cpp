#include "kernels/ops/conv/geometry.hpp"

#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/matmul/product.hpp"

namespace vkdrift {
namespace {

/// For each image and group, which together are a batch, its filters times its patches.
class ConvReference : public Reference {
 public:
  explicit ConvReference(const ReferenceRequest& request)
      : geometry_(request.problem),
        x_(request.inputs.at("x")),
        w_(request.inputs.at("w")),
        product_(product_of(request)),
        with_zeros_(make_product_reference(product_, request.pool)) {
    if (geometry_.taps() > 1 && geometry_.channels > 1)
      reordered_ = make_product_reference(in_other_order(), request.pool);
  }

  void read(std::size_t first, std::span<Expectation> block) const override {
    with_zeros_->read(first, block);
    for (std::size_t i = 0; reordered_ && i < block.size(); ++i) {
      Expectation other;
      reordered_->read(first + i, {&other, 1});
      if (other.bound > block[i].bound) block[i].deviation = other.deviation;
      block[i].bound = std::max(block[i].bound, other.bound);
      block[i] = for_either_running_sum(block[i], other.running_error);
    }
  }

  /// A kernel may skip the padding, whose zeros make NaN of a weight that is not finite.
  [[nodiscard]] std::vector<Alternative> alternatives(std::size_t index) const override {
    Alternative answer;
    read(index, {&answer.expectation, 1});
    if (!std::isnan(answer.expectation.value)) return {};
    const Shape at = unravel(index, geometry_.output.shape);
    const bool is_last = geometry_.channels_last;
    const std::size_t plane = at[is_last ? 3 : 1];
    const std::size_t pixel = at[is_last ? 1 : 2] * geometry_.columns.output + at[is_last ? 2 : 3];
    ThreadPool alone(1);
    make_product_reference(without_padding(at[0] * geometry_.groups + plane / geometry_.filters,
                                           plane % geometry_.filters, pixel),
                           alone)
        ->read(0, {&answer.expectation, 1});
    return {answer};
  }

 private:
  using Size = std::size_t;
  using Values = std::span<double>;

  [[nodiscard]] Size filter_of(Size batch, Size row) const {
    return batch % geometry_.groups * geometry_.filters + row;
  }

  /// Nothing in the padding.
  [[nodiscard]] std::optional<Size> source_of(Size batch, Size term, Size pixel) const {
    const auto [channel, tap] = geometry_.channel_and_tap(term);
    const ConvAxis& columns = geometry_.columns;
    const Size down = geometry_.rows.source(pixel / columns.output, tap / columns.window);
    const Size across = columns.source(pixel % columns.output, tap % columns.window);
    if (down >= geometry_.rows.input || across >= columns.input) return std::nullopt;
    return geometry_.input_place(batch / geometry_.groups,
                                 batch % geometry_.groups * geometry_.channels + channel, down,
                                 across);
  }

  [[nodiscard]] Product product_of(const ReferenceRequest& request) const {
    Product product{.batches = geometry_.images * geometry_.groups,
                    .m = geometry_.filters,
                    .n = geometry_.pixels(),
                    .k = geometry_.terms(),
                    .activation = geometry_.activation,
                    .formats = {matmul_arithmetic(request.problem, request.precision),
                                request.precision.storage},
                    .terms = terms_of_products(x_.dtype(), w_.dtype())};
    product.a = [this](Size batch, Size row, Size term, Values values) {
      w_.read(filter_of(batch, row) * geometry_.terms() + term, values);
    };
    product.b = [this](Size batch, Size term, Size pixel, Values values) {
      for (double& value : values) {
        const std::optional<Size> place = source_of(batch, term, pixel++);
        value = place ? x_.get(*place) : 0;
      }
    };
    if (geometry_.has_bias)
      product.bias = [this, &bias = request.inputs.at("bias")](Size batch, Size row, Size,
                                                               Values values) {
        std::ranges::fill(values, bias.get(filter_of(batch, row)));
      };
    product.place = [this](Size batch, Size row, Size pixel) {
      return geometry_.output_place(batch / geometry_.groups, filter_of(batch, row), pixel);
    };
    return product;
  }

  /// Tap by tap where the weights go channel by channel, and the other way round.
  [[nodiscard]] Product in_other_order() const {
    const Size inner = geometry_.channels_last ? geometry_.channels : geometry_.taps();
    const auto stored = [inner, outer = geometry_.terms() / inner](Size term) {
      return term % outer * inner + term / outer;
    };
    Product other = product_;
    other.a = [=, this](Size batch, Size row, Size term, Values values) {
      for (double& value : values) product_.a(batch, row, stored(term++), {&value, 1});
    };
    other.b = [=, this](Size batch, Size term, Size pixel, Values values) {
      product_.b(batch, stored(term), pixel, values);
    };
    return other;
  }

  /// The product of one result.
  [[nodiscard]] Product without_padding(Size batch, Size row, Size pixel) const {
    Product one = product_;
    one.batches = one.m = one.n = 1;
    one.a = [=, this](Size, Size, Size term, Values values) {
      product_.a(batch, row, term, values);
      for (double& value : values) value = source_of(batch, term++, pixel) ? value : 0;
    };
    one.b = [=, this](Size, Size term, Size, Values values) {
      product_.b(batch, term, pixel, values);
    };
    if (one.bias)
      one.bias = [=, this](Size, Size, Size, Values values) {
        product_.bias(batch, row, pixel, values);
      };
    one.place = [](Size, Size, Size) -> Size { return 0; };
    return one;
  }

  ConvGeometry geometry_;
  const Tensor& x_;
  const Tensor& w_;
  Product product_;
  std::unique_ptr<Reference> with_zeros_;
  std::unique_ptr<Reference> reordered_;
};

}  // namespace

std::unique_ptr<Reference> make_conv_reference(const ReferenceRequest& request) {
  return std::make_unique<ConvReference>(request);
}

}  // namespace vkdrift
