#pragma once

#include <variant>
#include <vector>

#include "kernels/plan/allocations.hpp"
#include "kernels/vulkan/images.hpp"
#include "kernels/vulkan/memory.hpp"
#include "kernels/vulkan/pipelines.hpp"

namespace vkdrift {

/// A Plan's buffers and images on the device. Each buffer has a guard zone on either side, unless
/// one of them would then be too large to bind.
class DeviceAllocations final : public Allocations {
 public:
  DeviceAllocations(const Device& device, Memory& memory, Pipelines& pipelines, const Plan& plan);

  [[nodiscard]] GuardZones zones() const { return zones_; }

  /// For a shader that was rewritten for the zones `seen`, which may be less than zones().
  [[nodiscard]] vk::DescriptorBufferInfo range(const Binding& binding, const Resource& resource,
                                               GuardZones seen) const;
  [[nodiscard]] vk::DeviceAddress address(AllocationId id) const {
    return std::get<DeviceBuffer>(held_[id]).backed->address + zones_.front;
  }
  [[nodiscard]] const DeviceImage& image(AllocationId id) const {
    return std::get<DeviceImage>(held_[id]);
  }
  void record_copy(const Commands& commands, AllocationId from, AllocationId to) const;
  /// Clears a buffer, up to a whole word.
  void record_zeroing(const Commands& commands, AllocationId id) const;

  [[nodiscard]] Bounds bounds(AllocationId id) const override { return bounds_[id]; }
  void fill(std::span<const Fill> fills) override;
  void write(AllocationId id, std::size_t offset, std::span<const std::byte> bytes) override;
  void read(AllocationId id, std::int64_t offset, std::size_t size, const Reader& take) override;

 private:
  /// Finds the bounds without zones, and returns what the back zone must be a multiple of.
  std::size_t measure(Pipelines& pipelines);
  /// An image's bytes are reached by way of a copy, since clearing need not keep a NaN's payload.
  [[nodiscard]] DeviceBuffer bytes_of(AllocationId id) const;
  void put_back(AllocationId id, const DeviceBuffer& bytes) const;

  const Device& device_;
  Memory& memory_;
  const Plan& plan_;
  GuardZones zones_;
  std::vector<Bounds> bounds_;
  std::vector<std::variant<DeviceBuffer, DeviceImage>> held_;
};

}  // namespace vkdrift
