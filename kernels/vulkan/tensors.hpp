#pragma once

#include <variant>
#include <vector>

#include "kernels/vulkan/images.hpp"

namespace vkdrift {

/// A Plan's buffers and images on the device: inputs uploaded, everything else poisoned.
class DeviceTensors {
 public:
  DeviceTensors(const Device& device, Memory& memory, const Plan& plan, const NamedTensors& inputs);

  [[nodiscard]] vk::Buffer buffer(BufferId id) const {
    return *std::get<DeviceBuffer>(held_[id]).buffer;
  }
  [[nodiscard]] vk::ImageView view(BufferId id) const {
    return *std::get<DeviceImage>(held_[id]).view;
  }

  Tensor read(BufferId id);

 private:
  const Device& device_;
  Memory& memory_;
  const Plan& plan_;
  std::vector<std::variant<DeviceBuffer, DeviceImage>> held_;
};

}  // namespace vkdrift
