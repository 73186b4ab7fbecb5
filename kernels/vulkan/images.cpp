#include "kernels/vulkan/memory.hpp"

#include "kernels/tensor/packed_layout.hpp"

namespace vkdrift {
namespace {

constexpr auto colour = vk::ImageAspectFlagBits::eColor;
constexpr vk::ImageSubresourceRange whole_image{
    .aspectMask = colour, .levelCount = 1, .layerCount = 1};

/// By GLSL's names, the four-channel formats that every device can sample and store.
vk::Format format_for(DType dtype) {
  using enum vk::Format;
  static const std::map<std::string_view, vk::Format> formats{
      {"rgba32f", eR32G32B32A32Sfloat}, {"rgba16f", eR16G16B16A16Sfloat},
      {"rgba32i", eR32G32B32A32Sint},   {"rgba32ui", eR32G32B32A32Uint},
      {"rgba16i", eR16G16B16A16Sint},   {"rgba16ui", eR16G16B16A16Uint},
      {"rgba8i", eR8G8B8A8Sint},        {"rgba8ui", eR8G8B8A8Uint}};
  return formats.at(format_of(dtype).image);
}

vk::BufferImageCopy all_texels(const DeviceImage& image) {
  return {.imageSubresource = {.aspectMask = colour, .layerCount = 1}, .imageExtent = image.extent};
}

}  // namespace

void copy_to_image(const Device& device, const DeviceBuffer& source, const DeviceImage& image) {
  device.run([&](const Commands& commands) {
    commands.copyBufferToImage(source.handle(), *image.image, vk::ImageLayout::eGeneral,
                               all_texels(image));
  });
}

DeviceImage create_image(const Device& device, Memory& memory, ImageExtent extent, DType dtype) {
  using Usage = vk::ImageUsageFlagBits;
  const vk::Extent3D size{static_cast<std::uint32_t>(extent.width),
                          static_cast<std::uint32_t>(extent.height), 1};
  vk::raii::Image image = device.handle().createImage(
      {.imageType = vk::ImageType::e2D,
       .format = format_for(dtype),
       .extent = size,
       .mipLevels = 1,
       .arrayLayers = 1,
       .usage = Usage::eSampled | Usage::eStorage | Usage::eTransferSrc | Usage::eTransferDst});
  vk::raii::DeviceMemory backing = memory.allocate_local(image.getMemoryRequirements());
  image.bindMemory(*backing, 0);
  device.run([&](const Commands& commands) {
    const vk::ImageMemoryBarrier to_general{
        .dstAccessMask = vk::AccessFlagBits::eTransferRead | vk::AccessFlagBits::eTransferWrite,
        .newLayout = vk::ImageLayout::eGeneral,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = *image,
        .subresourceRange = whole_image};
    commands.pipelineBarrier(vk::PipelineStageFlagBits::eTransfer,
                             vk::PipelineStageFlagBits::eTransfer, {}, {}, {}, to_general);
  });
  vk::raii::ImageView view = device.handle().createImageView({.image = *image,
                                                              .viewType = vk::ImageViewType::e2D,
                                                              .format = format_for(dtype),
                                                              .subresourceRange = whole_image});
  return {.memory = std::move(backing),
          .image = std::move(image),
          .view = std::move(view),
          .extent = size,
          .byte_size = extent.width * extent.height * PackedLayout::lanes * size_of(dtype),
          .token = memory.token()};
}

DeviceBuffer copy_to_buffer(const Device& device, Memory& memory, const DeviceImage& image) {
  DeviceBuffer target = memory.allocate(image.byte_size);
  device.run([&](const Commands& commands) {
    commands.copyImageToBuffer(*image.image, vk::ImageLayout::eGeneral, target.handle(),
                               all_texels(image));
  });
  return target;
}

}  // namespace vkdrift
