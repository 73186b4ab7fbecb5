#pragma once

#include "kernels/plan/guards.hpp"
#include "kernels/shader/guards.hpp"
#include "kernels/vulkan/memory.hpp"

namespace vkdrift {

/// An image in the general layout, or a texel buffer. As bytes it is its texels, up to a whole
/// word, and then the words of its guard buffer that show.
class DeviceImage {
 public:
  DeviceImage(const Device& device, Memory& memory, const Image& wanted);

  [[nodiscard]] std::size_t guard_offset() const { return round_up(byte_size_, word_size); }
  [[nodiscard]] std::size_t size() const { return guard_offset() + ignored_word * word_size; }
  [[nodiscard]] vk::ImageView view() const { return *view_; }
  [[nodiscard]] vk::BufferView texel_view() const { return *texel_view_; }
  [[nodiscard]] vk::Buffer guard() const { return guard_.handle(); }

  void record_write(const Commands& commands, vk::Buffer source, std::size_t offset) const;
  // These move size() bytes.
  void record_load(const Commands& commands, vk::Buffer source) const;
  void record_save(const Commands& commands, vk::Buffer target) const;

 private:
  std::size_t byte_size_;
  vk::BufferImageCopy all_texels_;
  DeviceBuffer guard_;  ///< which counts for the whole among the live ones
  DeviceBuffer texels_;
  vk::raii::BufferView texel_view_{nullptr};
  vk::raii::DeviceMemory memory_{nullptr};
  vk::raii::Image image_{nullptr};
  vk::raii::ImageView view_{nullptr};
};

}  // namespace vkdrift
