#pragma once

#include <map>

#include "kernels/plan/backend.hpp"
#include "kernels/shader/cache.hpp"
#include "kernels/shader/guard_zones.hpp"
#include "kernels/vulkan/device.hpp"
#include "kernels/vulkan/pipeline_cache.hpp"

namespace vkdrift {

vk::DescriptorType descriptor_type(ResourceKind kind);

struct Pipeline {
  const ShaderInterface* interface;
  std::vector<vk::raii::DescriptorSetLayout> set_layouts;
  vk::raii::PipelineLayout layout;
  vk::raii::Pipeline handle;
  ShaderFacts facts;
};

/// The plain handles of owned objects.
template <typename Owner>
auto handles_of(const std::vector<Owner>& owners) {
  std::vector<std::decay_t<decltype(*owners[0])>> handles;
  handles.reserve(owners.size());
  for (const Owner& owner : owners) handles.push_back(*owner);
  return handles;
}

/// Builds each shader's pipeline once, with layouts from its reflection. Its entries never move.
class Pipelines {
 public:
  Pipelines(const Device& device, ShaderCache& shaders)
      : device_(device),
        shaders_(shaders),
        compiled_(device),
        sampler_(device.handle().createSampler({})) {}

  const Pipeline& get(const ShaderId& id, GuardZones zones);
  const ShaderInterface& interface_of(const ShaderId& id) { return shaders_.get(id).interface; }

  /// For every sampled image. It filters nothing.
  [[nodiscard]] vk::Sampler sampler() const { return *sampler_; }

 private:
  const Device& device_;
  ShaderCache& shaders_;
  PipelineCache compiled_;
  vk::raii::Sampler sampler_;
  std::map<std::pair<ShaderId, GuardZones>, Pipeline> pipelines_;
};

}  // namespace vkdrift
