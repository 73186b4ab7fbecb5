#include "kernels/vulkan/images.hpp"

namespace vkdrift {
namespace {

constexpr auto colour = vk::ImageAspectFlagBits::eColor;

vk::BufferImageCopy all_texels_of(const Image& image) {
  vk::Extent3D extent{static_cast<std::uint32_t>(image.width),
                      static_cast<std::uint32_t>(image.height),
                      static_cast<std::uint32_t>(image.depth)};
  std::uint32_t layers = 1;
  if (image.kind == ImageKind::d1_array) std::swap(layers, extent.height);
  if (image.kind == ImageKind::d2_array) std::swap(layers, extent.depth);
  return {.imageSubresource = {.aspectMask = colour, .layerCount = layers}, .imageExtent = extent};
}

}  // namespace

DeviceImage::DeviceImage(const Device& device, Memory& memory, const Image& wanted)
    : byte_size_(wanted.byte_size()),
      all_texels_(all_texels_of(wanted)),
      guard_(memory.allocate(image_guard_words * word_size)) {
  const auto format = static_cast<vk::Format>(wanted.format.vulkan_format().value_or(0));
  if (wanted.kind == ImageKind::texel_buffer) {
    texels_ = {memory.allocate(guard_offset()).backed};
    texel_view_ = device.handle().createBufferView(
        {.buffer = texels_.handle(), .format = format, .range = byte_size_});
    return;
  }
  using Usage = vk::ImageUsageFlagBits;
  const std::uint32_t layers = all_texels_.imageSubresource.layerCount;
  image_ = device.handle().createImage(
      {.imageType = static_cast<vk::ImageType>(static_cast<int>(wanted.kind) % 4),
       .format = format,
       .extent = all_texels_.imageExtent,
       .mipLevels = 1,
       .arrayLayers = layers,
       .usage = Usage::eSampled | Usage::eStorage | Usage::eTransferSrc | Usage::eTransferDst});
  memory_ = memory.allocate_local(image_.getMemoryRequirements());
  image_.bindMemory(*memory_, 0);
  const vk::ImageSubresourceRange whole{
      .aspectMask = colour, .levelCount = 1, .layerCount = layers};
  device.run([&](const Commands& commands) {
    const vk::ImageMemoryBarrier to_general{
        .dstAccessMask = vk::AccessFlagBits::eTransferRead | vk::AccessFlagBits::eTransferWrite,
        .newLayout = vk::ImageLayout::eGeneral,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = *image_,
        .subresourceRange = whole};
    commands.pipelineBarrier(vk::PipelineStageFlagBits::eTransfer,
                             vk::PipelineStageFlagBits::eTransfer, {}, {}, {}, to_general);
  });
  view_ = device.handle().createImageView({.image = *image_,
                                           .viewType = static_cast<vk::ImageViewType>(wanted.kind),
                                           .format = format,
                                           .subresourceRange = whole});
}

void DeviceImage::record_write(const Commands& commands, vk::Buffer source,
                               std::size_t offset) const {
  if (texels_.backed)
    return commands.copyBuffer(source, texels_.handle(), vk::BufferCopy{offset, 0, byte_size_});
  vk::BufferImageCopy region = all_texels_;
  region.bufferOffset = offset;
  commands.copyBufferToImage(source, *image_, vk::ImageLayout::eGeneral, region);
}

void DeviceImage::record_load(const Commands& commands, vk::Buffer source) const {
  record_write(commands, source, 0);
  commands.copyBuffer(source, guard(), vk::BufferCopy{guard_offset(), 0, size() - guard_offset()});
}

void DeviceImage::record_save(const Commands& commands, vk::Buffer target) const {
  if (texels_.backed) {
    commands.copyBuffer(texels_.handle(), target, vk::BufferCopy{0, 0, byte_size_});
  } else {
    commands.copyImageToBuffer(*image_, vk::ImageLayout::eGeneral, target, all_texels_);
  }
  commands.copyBuffer(guard(), target, vk::BufferCopy{0, guard_offset(), size() - guard_offset()});
}

}  // namespace vkdrift
