#pragma once

#include "kernels/plan/plan.hpp"
#include "kernels/vulkan/memory.hpp"

namespace vkdrift {

/// A 2D image of four channels, which stays in the general layout.
struct DeviceImage {
  vk::raii::DeviceMemory memory;
  vk::raii::Image image;
  vk::raii::ImageView view;
  vk::Extent3D extent;
  std::size_t byte_size;
  LiveCount::Token token;
};

DeviceImage create_image(const Device& device, Memory& memory, ImageExtent extent, DType dtype);

// A buffer holds the texels row after row.
DeviceBuffer copy_to_buffer(const Device& device, Memory& memory, const DeviceImage& image);
void copy_to_image(const Device& device, const DeviceBuffer& source, const DeviceImage& image);

}  // namespace vkdrift
