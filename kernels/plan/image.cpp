#include "kernels/plan/image.hpp"

#include <array>
#include <map>

namespace vkdrift {

std::optional<int> TexelFormat::vulkan_format() const {
  // With one, two and four channels.
  static const std::map<std::string, std::array<int, 3>> formats{
      {"8", {9, 16, 37}},       {"8_snorm", {10, 17, 38}}, {"8ui", {13, 20, 41}},
      {"8i", {14, 21, 42}},     {"16", {70, 77, 91}},      {"16_snorm", {71, 78, 92}},
      {"16ui", {74, 81, 95}},   {"16i", {75, 82, 96}},     {"16f", {76, 83, 97}},
      {"32ui", {98, 101, 107}}, {"32i", {99, 102, 108}},   {"32f", {100, 103, 109}}};
  const auto found = formats.find(channel);
  if (found == formats.end()) return std::nullopt;
  return found->second.at(channels / 2);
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
