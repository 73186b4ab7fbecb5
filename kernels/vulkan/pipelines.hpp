#pragma once

#include <map>
#include <string>

#include "kernels/plan/backend.hpp"
#include "kernels/platform/disk_cache.hpp"
#include "kernels/shader/cache.hpp"
#include "kernels/shader/rewrite.hpp"
#include "kernels/vulkan/device.hpp"

namespace vkdrift {

/// What the driver has compiled, kept on disk from one run to the next.
class PipelineCache {
 public:
  explicit PipelineCache(const Device& device);
  ~PipelineCache();
  PipelineCache(const PipelineCache&) = delete;
  PipelineCache& operator=(const PipelineCache&) = delete;

  [[nodiscard]] const vk::raii::PipelineCache& handle() const { return cache_; }

 private:
  DiskCache disk_ = DiskCache::of_user();
  std::string key_;
  std::size_t loaded_size_ = 0;
  vk::raii::PipelineCache cache_{nullptr};
};

/// Those of the shader, and the guard buffers of its images.
std::vector<Resource> bindings_of(const ShaderInterface& interface, GuardZones zones);

inline vk::DescriptorType descriptor_type(ResourceKind kind) {
  return static_cast<vk::DescriptorType>(kind);
}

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
  return transformed(owners, [](const Owner& owner) { return *owner; });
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
  const CompiledShader& compiled(const ShaderId& id) { return shaders_.get(id); }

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
