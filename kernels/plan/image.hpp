#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "kernels/tensor/format.hpp"
#include "kernels/tensor/shape.hpp"

namespace vkdrift {

/// Numbered as VkImageViewType, but for the last.
enum class ImageKind : std::uint8_t {
  d1 = 0,
  d2 = 1,
  d3 = 2,
  d1_array = 4,
  d2_array = 5,
  texel_buffer = 7
};

/// A GLSL image format in its two parts: rg16f is 2 of "16f".
struct TexelFormat {
  std::size_t channels = 4;
  std::string channel;

  /// The VkFormat, or nothing for one whose channels are no whole elements.
  [[nodiscard]] std::optional<int> vulkan_format() const;
  /// Of a channel. Normalised ones are their integers.
  [[nodiscard]] DType dtype() const;
  [[nodiscard]] std::size_t channel_size() const { return std::stoul(channel) / 8; }
  [[nodiscard]] std::string name() const { return std::string("rgba", channels) + channel; }
  auto operator<=>(const TexelFormat&) const = default;
};

/// By its VkFormat.
std::optional<TexelFormat> texel_format_numbered(int vulkan_format);

/// Texels fill it row after row, and layer after layer.
struct Image {
  ImageKind kind = ImageKind::d2;
  std::size_t width = 1;
  std::size_t height = 1;  ///< or the layers of a 1D array
  std::size_t depth = 1;   ///< or those of a 2D array
  TexelFormat format;

  [[nodiscard]] std::size_t byte_size() const {
    return width * height * depth * format.channels * format.channel_size();
  }
  auto operator<=>(const Image&) const = default;
};

/// How many coordinates a shader gives.
std::size_t coordinates_of(ImageKind kind);
/// The last of `texels` is x. Those beyond the image's axes fold into its outermost one.
Image image_of(ImageKind kind, const Shape& texels, TexelFormat format);

}  // namespace vkdrift
