#pragma once

#include <array>
#include <memory>

#include "kernels/ops/matmul/geometry.hpp"

namespace vkdrift {

inline constexpr std::array<std::string_view, 2> conv_layout_names{"nchw", "nhwc"};

/// The height or the width of a convolution.
struct ConvAxis {
  std::size_t input = 0;
  std::size_t window = 0;
  std::size_t stride = 1;
  std::size_t dilation = 1;
  std::size_t before = 0;  ///< the padding
  std::size_t output = 0;

  /// What one tap reads for one result. In the padding it wraps around, or is `input` or more.
  [[nodiscard]] std::size_t source(std::size_t result, std::size_t tap) const {
    return result * stride + tap * dilation - before;
  }
};

struct ConvGeometry {
  /// Throws InvalidProblem.
  explicit ConvGeometry(const Problem& problem);

  [[nodiscard]] std::size_t pixels() const { return rows.output * columns.output; }
  [[nodiscard]] std::size_t taps() const { return rows.window * columns.window; }
  [[nodiscard]] std::size_t terms() const { return channels * taps(); }
  [[nodiscard]] bool is_depthwise() const { return channels == 1 && filters == 1; }

  /// A term's channel within its group, and its tap. Terms are in the order of the weights.
  [[nodiscard]] std::array<std::size_t, 2> channel_and_tap(std::size_t term) const {
    return channels_last ? std::array{term % channels, term / channels}
                         : std::array{term / taps(), term % taps()};
  }
  [[nodiscard]] std::size_t input_place(std::size_t image, std::size_t channel, std::size_t y,
                                        std::size_t x) const {
    return place(image, groups * channels, channel, rows.input * columns.input,
                 y * columns.input + x);
  }
  [[nodiscard]] std::size_t output_place(std::size_t image, std::size_t filter,
                                         std::size_t pixel) const {
    return place(image, groups * filters, filter, pixels(), pixel);
  }

  bool channels_last;
  bool has_bias;
  Activation activation;
  std::size_t images = 0;
  std::size_t groups = 1;
  std::size_t channels = 0;  ///< of the input, in one group
  std::size_t filters = 0;   ///< in one group
  ConvAxis rows;
  ConvAxis columns;
  TensorType output;

 private:
  [[nodiscard]] std::size_t place(std::size_t image, std::size_t planes, std::size_t plane,
                                  std::size_t area, std::size_t pixel) const {
    return channels_last ? (image * area + pixel) * planes + plane
                         : (image * planes + plane) * area + pixel;
  }
};

std::unique_ptr<Reference> make_conv_reference(const ReferenceRequest& request);

}  // namespace vkdrift
