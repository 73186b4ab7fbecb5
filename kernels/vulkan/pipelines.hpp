#pragma once

#include <map>

#include "kernels/shader/cache.hpp"
#include "kernels/vulkan/device.hpp"

namespace vkdrift {

struct Pipeline {
  const ShaderInterface* interface;
  vk::raii::DescriptorSetLayout set_layout;
  vk::raii::PipelineLayout layout;
  vk::raii::Pipeline handle;
};

/// Builds each shader's pipeline once, with layouts from its reflection. Its entries never move.
class Pipelines {
 public:
  Pipelines(const Device& device, ShaderCache& shaders) : device_(device), shaders_(shaders) {}

  const Pipeline& get(const ShaderId& id);

 private:
  const Device& device_;
  ShaderCache& shaders_;
  std::map<ShaderId, Pipeline> pipelines_;
};

}  // namespace vkdrift
