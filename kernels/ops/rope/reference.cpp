#include "kernels/ops/rope/geometry.hpp"

#include <cmath>

#include "kernels/cpu/blocks.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/vulkan_math.hpp"

namespace vkdrift {
namespace {

/// See docs/accuracy.md.
class RopeReference : public Reference {
 public:
  explicit RopeReference(const ReferenceRequest& request)
      : geometry_(request.problem),
        x_(request.inputs.at("x")),
        formats_{request.precision.float_arithmetic({request.problem.inputs.at("x").dtype}),
                 request.precision.storage},
        admits_vulkan_(request.admits_vulkan()) {
    const std::size_t pairs = geometry_.pairs;
    const Tensor& source = request.inputs.at(geometry_.has_tables ? "cos" : "positions");
    turns_.resize(source.count() * (geometry_.has_tables ? 1 : pairs));
    request.pool.for_each(turns_.size(), block_size, [&](std::size_t i) {
      turns_[i] = geometry_.has_tables ? Turn{upcast(source.get(i), DType::f32),
                                              upcast(request.inputs.at("sin").get(i), DType::f32)}
                                       : turn_at(source.get(i / pairs), i % pairs);
    });
  }

  void read(std::size_t first, std::span<Expectation> block) const override {
    for (std::size_t i = 0; i < block.size(); ++i) {
      block[i] = expect((first + i) / geometry_.dim, (first + i) % geometry_.dim);
      block[i].bound += formats_.storage_error(block[i].value, block[i].bound);
    }
  }

 private:
  struct Turn {
    double cosine = 1;
    double sine = 0;
    double angle_error = 0;
    double absolute_error = 0;  ///< of the cosine and the sine
  };

  /// Angles are in f32 in every precision: half cannot even hold the positions.
  [[nodiscard]] Turn turn_at(double position, std::size_t pair) const {
    const auto place = static_cast<double>(pair);
    const double step = std::pow(geometry_.base, -1 / static_cast<double>(geometry_.pairs));
    const double frequency =
        std::pow(geometry_.base, -place / static_cast<double>(geometry_.pairs));
    const double angle = position * frequency;
    // Rounding the exponent costs as many roundings as the frequency's logarithm is large.
    double share = (4 - std::log(frequency)) * f32_format.epsilon;
    if (!admits_vulkan_) return {std::cos(angle), std::sin(angle), share * std::abs(angle)};

    const VulkanMath math({DType::f32, DType::f32});
    const auto power = [&](Approximate base, Approximate exponent) {
      return math.exp2(math.multiply(exponent, math.log(base, 2)));
    };
    const Approximate exponent = math.divide(place, static_cast<double>(geometry_.pairs));
    for (const Approximate& textbook :
         {math.divide(1, power(geometry_.base, exponent)), power(math.within(0, step), place)})
      share = std::max(share, textbook.error / frequency + 2 * f32_format.epsilon);
    const VulkanMath of_sines(formats_);
    return {std::cos(angle), std::sin(angle), (share + 2 * f32_format.epsilon) * std::abs(angle),
            of_sines.sine_error(0)};
  }

  [[nodiscard]] Expectation expect(std::size_t row, std::size_t column) const {
    const auto x_at = [&](std::size_t i) {
      return upcast(x_.get(row * geometry_.dim + i), DType::f32);
    };
    if (column >= 2 * geometry_.pairs) return {x_at(column)};
    const std::size_t pair = geometry_.interleaved ? column / 2 : column % geometry_.pairs;
    const Turn& turn = turns_[geometry_.token_of(row) * geometry_.pairs + pair];
    const double own = x_at(column);
    const double other = column == geometry_.first_of(pair) ? -x_at(geometry_.second_of(pair))
                                                            : x_at(geometry_.first_of(pair));
    const double value = own * turn.cosine + other * turn.sine;
    const double slope = other * turn.cosine - own * turn.sine;
    const double magnitude = std::abs(own * turn.cosine) + std::abs(other * turn.sine);
    // Cosines and sines that a kernel works out may be kept in a table.
    const double of_table = geometry_.has_tables ? 0
                                                 : formats_.rounding_error(4, 1) +
                                                       spacing_of(formats_.storage).epsilon / 2;
    const double miss = std::min(turn.angle_error, 2.0);
    const double sizes = std::abs(own) + std::abs(other);
    return {.value = value,
            .bound = formats_.rounding_error(2, magnitude) + of_table * magnitude +
                     miss * std::abs(slope) + miss * miss / 2 * std::abs(value) +
                     turn.absolute_error * sizes +
                     spacing_of(formats_.storage).smallest_subnormal() *
                         (magnitude == 0 ? 0 : 2 + (geometry_.has_tables ? 0 : sizes / 2)),
            .flush_slack = formats_.sum_flush_slack(2, magnitude)};
  }

  RopeGeometry geometry_;
  const Tensor& x_;
  Formats formats_;
  bool admits_vulkan_;
  std::vector<Turn> turns_;
};

}  // namespace

std::unique_ptr<Reference> make_rope_reference(const ReferenceRequest& request) {
  return std::make_unique<RopeReference>(request);
}

}  // namespace vkdrift
