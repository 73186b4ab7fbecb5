#pragma once

#include <deque>
#include <fstream>
#include <functional>
#include <iostream>
#include <mutex>
#include <sstream>

#include "kernels/vulkan/vulkan.hpp"

// What a program needs before it can dispatch, with nothing of vkdrift in it.

namespace client {

using Commands = vk::raii::CommandBuffer;
using enum vk::DescriptorType;

constexpr auto compute = vk::PipelineBindPoint::eCompute;
constexpr std::uint32_t slot_floats = 256;
constexpr vk::DeviceSize slot_bytes = slot_floats * sizeof(float);
constexpr std::uint32_t slots = 32;

struct Kernel {
  vk::raii::DescriptorSetLayout set_layout{nullptr};
  vk::raii::PipelineLayout layout{nullptr};
  vk::raii::Pipeline pipeline{nullptr};
  vk::raii::DescriptorSet set{nullptr};

  void bind(const Commands& commands, float scale,
            const std::vector<std::uint32_t>& offsets = {}) const {
    commands.bindPipeline(compute, *pipeline);
    if (*set) commands.bindDescriptorSets(compute, *layout, 0, *set, offsets);
    commands.pushConstants<float>(*layout, vk::ShaderStageFlagBits::eCompute, 0, scale);
  }
};

inline void barrier(const Commands& commands) {
  constexpr auto all = vk::PipelineStageFlagBits::eAllCommands;
  const auto any = vk::AccessFlagBits::eMemoryRead | vk::AccessFlagBits::eMemoryWrite;
  commands.pipelineBarrier(all, all | vk::PipelineStageFlagBits::eHost, {},
                           vk::MemoryBarrier{.srcAccessMask = any, .dstAccessMask = any}, {}, {});
}

inline void dispatch(const Commands& commands) {
  commands.dispatch(slot_floats / 64, 1, 1);
  barrier(commands);
}

/// One buffer of slots, which cannot be copied from, and two queues where the device has them.
struct Gpu {
  Gpu() {
    const vk::ApplicationInfo application{.apiVersion = VK_API_VERSION_1_3};
    const char* const names = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    instance = context.createInstance({.pApplicationInfo = &application,
                                       .enabledExtensionCount = 1,
                                       .ppEnabledExtensionNames = &names});
    physical = instance.enumeratePhysicalDevices().at(0);
    open_device();
    using Usage = vk::BufferUsageFlagBits;
    buffer = device.createBuffer({.size = slots * slot_bytes,
                                  .usage = Usage::eStorageBuffer | Usage::eUniformBuffer |
                                           Usage::eUniformTexelBuffer | Usage::eIndirectBuffer |
                                           Usage::eShaderDeviceAddress});
    const auto& memory =
        allocate(buffer.getMemoryRequirements(), vk::MemoryPropertyFlagBits::eHostVisible |
                                                     vk::MemoryPropertyFlagBits::eHostCoherent);
    buffer.bindMemory(*memory, 0);
    floats = static_cast<float*>(memory.mapMemory(0, VK_WHOLE_SIZE));
    for (std::uint32_t i = 0; i < slots * slot_floats; ++i)
      floats[i] = 1 + static_cast<float>(i * 37 % 101) / 101;
    std::vector<vk::DescriptorPoolSize> sizes;
    for (const auto type : {eCombinedImageSampler, eStorageImage, eUniformTexelBuffer,
                            eStorageBuffer, eUniformBufferDynamic, eStorageBufferDynamic})
      sizes.push_back({type, 64});
    descriptors =
        device.createDescriptorPool({.flags = vk::DescriptorPoolCreateFlagBits::eFreeDescriptorSet,
                                     .maxSets = 32,
                                     .poolSizeCount = 6,
                                     .pPoolSizes = sizes.data()});
  }

  void open_device() {
    const std::array priorities{1.0F, 1.0F};
    const vk::DeviceQueueCreateInfo family{
        .queueCount = std::min(physical.getQueueFamilyProperties().at(0).queueCount, 2U),
        .pQueuePriorities = priorities.data()};
    vk::PhysicalDeviceVulkan13Features newest{.synchronization2 = VK_TRUE};
    const vk::PhysicalDeviceVulkan12Features features{
        .pNext = &newest, .timelineSemaphore = VK_TRUE, .bufferDeviceAddress = VK_TRUE};
    const char* const pushing = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
    device = physical.createDevice({.pNext = &features,
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &family,
                                    .enabledExtensionCount = 1,
                                    .ppEnabledExtensionNames = &pushing});
    for (std::uint32_t i = 0; i < family.queueCount; ++i) queues.push_back(device.getQueue(0, i));
  }

  const vk::raii::DeviceMemory& allocate(vk::MemoryRequirements needs,
                                         vk::MemoryPropertyFlags wanted) {
    const auto kinds = physical.getMemoryProperties();
    std::uint32_t type = 0;
    while ((needs.memoryTypeBits >> type & 1U) == 0 ||
           (kinds.memoryTypes.at(type).propertyFlags & wanted) != wanted)
      ++type;
    const vk::MemoryAllocateFlagsInfo flags{.flags = vk::MemoryAllocateFlagBits::eDeviceAddress};
    return memories.emplace_back(device.allocateMemory(
        {.pNext = &flags, .allocationSize = needs.size, .memoryTypeIndex = type}));
  }

  /// From MACRO.spv, which is step.comp with that macro.
  Kernel kernel(const std::string& name, const std::string& macro = "PLAIN",
                const std::vector<vk::DescriptorType>& types = {eStorageBuffer, eStorageBuffer},
                bool is_pushed = false) const {
    constexpr auto stage = vk::ShaderStageFlagBits::eCompute;
    std::vector<vk::DescriptorSetLayoutBinding> bindings(types.size());
    for (std::uint32_t i = 0; i < types.size(); ++i) bindings[i] = {i, types[i], 1, stage};
    Kernel made;
    vk::DescriptorSetLayoutCreateInfo set_info{
        .bindingCount = static_cast<std::uint32_t>(types.size()), .pBindings = bindings.data()};
    if (is_pushed) set_info.flags = vk::DescriptorSetLayoutCreateFlagBits::ePushDescriptorKHR;
    made.set_layout = device.createDescriptorSetLayout(set_info);
    const vk::PushConstantRange constants{stage, 0, 24};
    made.layout = device.createPipelineLayout({.setLayoutCount = 1,
                                               .pSetLayouts = &*made.set_layout,
                                               .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &constants});
    std::ostringstream file;
    file << std::ifstream(macro + ".spv").rdbuf();
    const std::string code = file.str();
    const auto module = device.createShaderModule(
        {.codeSize = code.size(), .pCode = reinterpret_cast<const std::uint32_t*>(code.data())});
    // Each gets a bias of its own, so that no two are the same dispatch.
    const std::pair values(64U,
                           static_cast<float>(std::hash<std::string>()(name) % 1000 + 1) / 1024);
    const std::array<vk::SpecializationMapEntry, 2> entries{{{0, 0, 4}, {1, 4, 4}}};
    const vk::SpecializationInfo specialisation{2, entries.data(), sizeof(values), &values};
    made.pipeline =
        device.createComputePipeline(nullptr, {.stage = {.stage = stage,
                                                         .module = *module,
                                                         .pName = "main",
                                                         .pSpecializationInfo = &specialisation},
                                               .layout = *made.layout});
    device.setDebugUtilsObjectNameEXT({.objectType = vk::ObjectType::ePipeline,
                                       .objectHandle = std::bit_cast<std::uint64_t>(*made.pipeline),
                                       .pObjectName = name.c_str()});
    if (!is_pushed)
      made.set = std::move(device.allocateDescriptorSets({.descriptorPool = *descriptors,
                                                          .descriptorSetCount = 1,
                                                          .pSetLayouts = &*made.set_layout})[0]);
    return made;
  }

  [[nodiscard]] vk::DescriptorBufferInfo slot(std::uint32_t number) const {
    return {*buffer, number * slot_bytes, slot_bytes};
  }

  /// One write, which runs on over the bindings.
  void write(const Kernel& to, std::uint32_t first,
             const std::vector<vk::DescriptorBufferInfo>& ranges,
             vk::DescriptorType type = eStorageBuffer) const {
    device.updateDescriptorSets(
        vk::WriteDescriptorSet{.dstSet = *to.set,
                               .dstBinding = first,
                               .descriptorCount = static_cast<std::uint32_t>(ranges.size()),
                               .descriptorType = type,
                               .pBufferInfo = ranges.data()},
        {});
  }

  const Commands& record(const std::function<void(const Commands&)>& fill,
                         vk::CommandBufferLevel level = vk::CommandBufferLevel::ePrimary) {
    std::unique_lock lock(mutex);
    const auto& pool = pools.emplace_back(device.createCommandPool({}));
    const Commands& commands = command_buffers.emplace_back(std::move(device.allocateCommandBuffers(
        {.commandPool = *pool, .level = level, .commandBufferCount = 1})[0]));
    lock.unlock();
    const vk::CommandBufferInheritanceInfo inherited{};
    commands.begin({.flags = vk::CommandBufferUsageFlagBits::eSimultaneousUse,
                    .pInheritanceInfo = &inherited});
    fill(commands);
    commands.end();
    return commands;
  }

  void submit(const Commands& commands, vk::Fence fence = {}, std::size_t queue = 0) {
    const std::scoped_lock lock(mutex);
    queues[queue % queues.size()].submit(
        vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &*commands}, fence);
  }

  void run(const Commands& commands, std::size_t queue = 0) {
    const auto fence = device.createFence({});
    submit(commands, *fence, queue);
    std::ignore = device.waitForFences(*fence, VK_TRUE, UINT64_MAX);
  }

  vk::raii::Context context;
  vk::raii::Instance instance{nullptr};
  vk::raii::PhysicalDevice physical{nullptr};
  vk::raii::Device device{nullptr};
  std::vector<vk::raii::Queue> queues;
  std::deque<vk::raii::DeviceMemory> memories;
  vk::raii::Buffer buffer{nullptr};
  float* floats = nullptr;
  vk::raii::DescriptorPool descriptors{nullptr};
  std::deque<vk::raii::CommandPool> pools;
  std::deque<Commands> command_buffers;
  std::mutex mutex;
};

}  // namespace client
