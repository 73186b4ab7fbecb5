#pragma once

#include <memory>
#include <vector>

#include "kernels/plan/backend.hpp"
#include "kernels/vulkan/allocations.hpp"
#include "kernels/vulkan/memory.hpp"
#include "kernels/vulkan/pipelines.hpp"

namespace vkdrift {

/// A pass that runs a shader, rewritten for `zones`, with all that recording it takes.
class BoundDispatch {
 public:
  BoundDispatch(const Device& device, Memory& memory, Pipelines& pipelines, const Plan& plan,
                const Pass& pass, const DeviceAllocations& allocations, GuardZones zones);

  void record(const Commands& commands) const;
  [[nodiscard]] const ShaderFacts& facts() const { return pipeline_.facts; }

 private:
  void bind(const Resource& place, vk::DescriptorBufferInfo range,
            const DeviceImage* image = nullptr) const;

  const Device& device_;
  vk::Sampler sampler_;
  const Dispatch& dispatch_;
  const Pipeline& pipeline_;
  std::vector<std::byte> push_constants_;
  std::vector<DeviceBuffer> uniform_blocks_;
  vk::raii::DescriptorPool pool_;
  std::vector<vk::raii::DescriptorSet> sets_;
};

std::unique_ptr<Execution> prepare_execution(const Device& device, Memory& memory,
                                             Pipelines& pipelines, const Plan& plan,
                                             const NamedTensors& inputs);

}  // namespace vkdrift
