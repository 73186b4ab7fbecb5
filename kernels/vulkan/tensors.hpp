#pragma once

#include <variant>
#include <vector>
#include "kernels/plan/backend.hpp"
#include "kernels/vulkan/images.hpp"
#include "kernels/vulkan/pipelines.hpp"

namespace vkdrift {

/// A Plan's buffers and images on the device: inputs uploaded, everything else poisoned. Each
/// buffer has a guard zone on either side, unless one of them would then be too large to bind.
class DeviceTensors {
 public:
  DeviceTensors(const Device& device, Memory& memory, Pipelines& pipelines, const Plan& plan,
                const NamedTensors& inputs);

  [[nodiscard]] Margins margins() const { return margins_; }

  /// For a shader with margins(), which sees whole elements of `stride` bytes.
  [[nodiscard]] vk::DescriptorBufferInfo range(BufferId id, std::size_t stride) const;
  [[nodiscard]] vk::ImageView view(BufferId id) const {
    return *std::get<DeviceImage>(held_[id]).view;
  }

  /// Fills a buffer's contents, up to a whole word.
  void record_fill(const vk::raii::CommandBuffer& commands, BufferId id, std::uint32_t word) const;

  // As in Execution.
  Tensor read(BufferId id);
  void reset(Poisons poisons);
  StrayWrites stray_writes(BufferId id);

 private:
  /// Bytes from a buffer's first element on.
  struct Extent {
    std::size_t contents = 0;
    std::size_t writable = 0;  ///< to the end of the last element of a shader that writes it
    std::size_t bound = 0;     ///< likewise for any shader
  };

  void measure(Pipelines& pipelines);
  void record_reset(const vk::raii::CommandBuffer& commands, BufferId id) const;
  [[nodiscard]] const DeviceBuffer& buffer(BufferId id) const {
    return std::get<DeviceBuffer>(held_[id]);
  }
  [[nodiscard]] std::uint32_t guard_of(BufferId id) const {
    return guard_word(plan_.buffers[id].type.dtype, id, poisons_.zones);
  }

  const Device& device_;
  Memory& memory_;
  const Plan& plan_;
  Margins margins_;
  Poisons poisons_;
  std::vector<Extent> extents_;
  std::vector<std::variant<DeviceBuffer, DeviceImage>> held_;
};

}  // namespace vkdrift
