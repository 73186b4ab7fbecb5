#include "kernels/vulkan/device.hpp"

#include <bit>
#include <limits>
#include <stdexcept>
#include <utility>

#include "kernels/vulkan/device_setup.hpp"

namespace vkdrift {
namespace {

vk::raii::Device create_device(const vk::raii::PhysicalDevice& physical,
                               const Capabilities& device) {
  const DeviceSetup setup(*physical.getDispatcher(), *physical, device.has("cooperativeMatrix"));
  return physical.createDevice(std::bit_cast<vk::DeviceCreateInfo>(setup.create_info()));
}

}  // namespace

void record_barrier(const Commands& commands) {
  using Access = vk::AccessFlagBits;
  const auto stages =
      vk::PipelineStageFlagBits::eComputeShader | vk::PipelineStageFlagBits::eTransfer;
  const auto writes = Access::eShaderWrite | Access::eTransferWrite;
  const vk::MemoryBarrier barrier{
      .srcAccessMask = writes,
      .dstAccessMask = writes | Access::eShaderRead | Access::eUniformRead | Access::eTransferRead};
  commands.pipelineBarrier(stages, stages, {}, barrier, {}, {});
}

Device::Device(const vk::raii::PhysicalDevice& physical, Capabilities capabilities)
    : capabilities_(std::move(capabilities)),
      memory_(physical.getMemoryProperties()),
      device_(create_device(physical, capabilities_)),
      queue_(device_.getQueue(capabilities_.queue_family, 0)),
      pool_(device_.createCommandPool({.queueFamilyIndex = capabilities_.queue_family})),
      fence_(device_.createFence({})) {}

Commands Device::record(const Recorder& recorder) const {
  auto allocated = device_.allocateCommandBuffers({.commandPool = *pool_, .commandBufferCount = 1});
  Commands commands = std::move(allocated.front());
  commands.begin({});
  record_barrier(commands);
  recorder(commands);
  commands.end();
  return commands;
}

void Device::execute(const Commands& commands) const {
  device_.resetFences(*fence_);
  queue_.submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &*commands}, *fence_);
  if (device_.waitForFences(*fence_, VK_TRUE, std::numeric_limits<std::uint64_t>::max()) !=
      vk::Result::eSuccess) {
    throw std::runtime_error("the device did not finish its work");
  }
}

}  // namespace vkdrift
