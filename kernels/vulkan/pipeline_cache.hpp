#pragma once

#include <string>

#include "kernels/platform/disk_cache.hpp"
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

}  // namespace vkdrift
