#include "kernels/vulkan/pipelines.hpp"

namespace vkdrift {

PipelineCache::PipelineCache(const Device& device)
    : key_("pipelines " + device.capabilities().info.name + " " +
           device.capabilities().info.driver) {
  // Vulkan cannot drop single entries, so a full cache starts afresh.
  constexpr std::size_t largest = std::size_t{64} << 20U;
  std::string data = disk_.find(key_).value_or("");
  if (data.size() > largest) data.clear();
  loaded_size_ = data.size();
  // A driver passes over data from another build of itself.
  cache_ = device.handle().createPipelineCache(
      {.initialDataSize = data.size(), .pInitialData = data.data()});
}

PipelineCache::~PipelineCache() {
  try {
    const std::vector<std::uint8_t> data = cache_.getData();
    if (data.size() != loaded_size_)
      disk_.store(key_, {reinterpret_cast<const char*>(data.data()), data.size()});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next run compiles again
  }
}

}  // namespace vkdrift
