#include "kernels/plan/image.hpp"

#include <array>

#include "kernels/lists.hpp"

namespace vkdrift {

namespace {

struct Channel {
  std::string_view name;
  DType dtype;
  std::array<int, 3> vulkan_formats;  ///< with one, two and four channels
};

constexpr auto all_channels = std::to_array<Channel>({{"8", DType::u8, {9, 16, 37}},
                                                      {"8_snorm", DType::i8, {10, 17, 38}},
                                                      {"8ui", DType::u8, {13, 20, 41}},
                                                      {"8i", DType::i8, {14, 21, 42}},
                                                      {"16", DType::u16, {70, 77, 91}},
                                                      {"16_snorm", DType::i16, {71, 78, 92}},
                                                      {"16ui", DType::u16, {74, 81, 95}},
                                                      {"16i", DType::i16, {75, 82, 96}},
                                                      {"16f", DType::f16, {76, 83, 97}},
                                                      {"32ui", DType::u32, {98, 101, 107}},
                                                      {"32i", DType::i32, {99, 102, 108}},
                                                      {"32f", DType::f32, {100, 103, 109}}});

}  // namespace

std::optional<int> TexelFormat::vulkan_format() const {
  const Channel* found = find_named(all_channels, channel);
  if (found == nullptr) return std::nullopt;
  return found->vulkan_formats.at(channels / 2);
}

DType TexelFormat::dtype() const {
  const Channel* found = find_named(all_channels, channel);
  return found != nullptr ? found->dtype : DType::u8;
}

std::optional<TexelFormat> texel_format_numbered(int vulkan_format) {
  for (const Channel& channel : all_channels) {
    for (const std::size_t channels : {1, 2, 4}) {
      if (channel.vulkan_formats[channels / 2] == vulkan_format)
        return TexelFormat{channels, std::string(channel.name)};
    }
  }
  return std::nullopt;
}

std::size_t coordinates_of(ImageKind kind) {
  if (kind == ImageKind::d3 || kind == ImageKind::d2_array) return 3;
  return kind == ImageKind::d2 || kind == ImageKind::d1_array ? 2 : 1;
}

Image image_of(ImageKind kind, const Shape& texels, TexelFormat format) {
  std::array<std::size_t, 3> extent{1, 1, 1};
  // Vulkan has no empty images.
  for (std::size_t i = 0; i < texels.size() && element_count(texels) > 0; ++i)
    extent[std::min(i, coordinates_of(kind) - 1)] *= texels[texels.size() - 1 - i];
  return {kind, extent[0], extent[1], extent[2], std::move(format)};
}

}  // namespace vkdrift
