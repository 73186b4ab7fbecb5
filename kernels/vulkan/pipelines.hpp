#pragma once

#include <map>

#include "kernels/shader/cache.hpp"
#include "kernels/vulkan/device.hpp"

namespace vkdrift {

vk::DescriptorType descriptor_type(ResourceKind kind);

struct Pipeline {
  const ShaderInterface* interface;
  vk::raii::DescriptorSetLayout set_layout;
  vk::raii::PipelineLayout layout;
  vk::raii::Pipeline handle;
};

/// Builds each shader's pipeline once, with layouts from its reflection. Its entries never move.
class Pipelines {
 public:
  Pipelines(const Device& device, ShaderCache& shaders)
      : device_(device), shaders_(shaders), sampler_(device.handle().createSampler({})) {}

  const Pipeline& get(const ShaderId& id);

  /// For every sampled image. It filters nothing.
  [[nodiscard]] vk::Sampler sampler() const { return *sampler_; }

 private:
  const Device& device_;
  ShaderCache& shaders_;
  vk::raii::Sampler sampler_;
  std::map<ShaderId, Pipeline> pipelines_;
};

}  // namespace vkdrift
