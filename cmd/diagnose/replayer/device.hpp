// Just enough Vulkan to run compute shaders. The loader is opened at run time, so that this builds
// for a phone with the header alone. Nothing is freed before the process ends.
#pragma once

#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <vulkan/vulkan.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include "device_setup.hpp"

inline void check(VkResult result, const char* function) {
  if (result < 0) throw std::runtime_error(function + (" failed with " + std::to_string(result)));
}

#define CALL(name) reinterpret_cast<PFN_##name>(look_up_(instance_, #name))
#define CHECKED(name, ...) check(CALL(name)(__VA_ARGS__), #name)

struct Texels {
  std::uint32_t view_type;
  std::uint32_t format;
  VkExtent3D extent;
};

/// The host sees it. An image's texels are copied from it before a dispatch, and back afterwards.
struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  char* bytes = nullptr;
  std::size_t size = 0;
  VkDeviceAddress address = 0;
  VkBufferView texel_view = VK_NULL_HANDLE;
  VkImage image = VK_NULL_HANDLE;
  VkImageView view = VK_NULL_HANDLE;
  VkBufferImageCopy region{};
};

struct Binding {
  VkDescriptorType type{};
  std::uint32_t set = 0;
  std::uint32_t number = 0;
  std::uint32_t index = 0;
  Buffer buffer;
  VkDeviceSize size = 0;
  VkDeviceSize start = 0;
};

struct Dispatch {
  std::string spirv;
  std::string entry;
  Buffer push_constants;
  std::vector<Binding> bindings;
  std::uint32_t subgroup_size = 0;
  std::uint32_t x = 1, y = 1, z = 1;
  bool is_robust = false;
};

class Device {
 public:
  explicit Device(std::size_t index) {
    void* loader = dlopen("libvulkan.so.1", RTLD_NOW);
    if (loader == nullptr) loader = dlopen("libvulkan.so", RTLD_NOW);
    if (loader == nullptr) throw std::runtime_error("there is no Vulkan loader");
    look_up_ = reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader, "vkGetInstanceProcAddr"));
    VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
    application.apiVersion = VK_MAKE_VERSION(1, 3, 0);
    const VkInstanceCreateInfo instance{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0,
                                        &application};
    CHECKED(vkCreateInstance, &instance, nullptr, &instance_);

    std::uint32_t count = 16;
    std::vector<VkPhysicalDevice> devices(count);
    CHECKED(vkEnumeratePhysicalDevices, instance_, &count, devices.data());
    if (index >= count)
      throw std::runtime_error("there are only " + std::to_string(count) + " devices");
    physical_ = devices[index];
    VkPhysicalDeviceProperties properties;
    CALL(vkGetPhysicalDeviceProperties)(physical_, &properties);
    std::printf("device %zu of %u: %s\n", index, count, properties.deviceName);
    open(properties.apiVersion >= VK_API_VERSION_1_2);
  }

  /// There is room behind it, so that a small overrun harms nothing.
  Buffer allocate(std::size_t size) {
    Buffer buffer{VK_NULL_HANDLE, nullptr, size};
    const VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
        VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    const VkBufferCreateInfo info{
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, size + 32768,
        has_addresses_ ? usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : usage};
    CHECKED(vkCreateBuffer, device_, &info, nullptr, &buffer.handle);
    VkMemoryRequirements needs;
    CALL(vkGetBufferMemoryRequirements)(device_, buffer.handle, &needs);
    // Vulkan promises such a kind for every buffer.
    VkDeviceMemory memory = allocate_memory(
        needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CHECKED(vkBindBufferMemory, device_, buffer.handle, memory, 0);
    CHECKED(vkMapMemory, device_, memory, 0, VK_WHOLE_SIZE, 0,
            reinterpret_cast<void**>(&buffer.bytes));
    const VkBufferDeviceAddressInfo address{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                            buffer.handle};
    if (has_addresses_) buffer.address = CALL(vkGetBufferDeviceAddress)(device_, &address);
    return buffer;
  }

  void add_image(Buffer& buffer, Texels texels) {
    const auto format = static_cast<VkFormat>(texels.format);
    if (texels.view_type > VK_IMAGE_VIEW_TYPE_CUBE_ARRAY) {
      const VkBufferViewCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                        nullptr,
                                        0,
                                        buffer.handle,
                                        format,
                                        0,
                                        buffer.size};
      return CHECKED(vkCreateBufferView, device_, &info, nullptr, &buffer.texel_view);
    }
    std::uint32_t layers = 1;
    if (texels.view_type == VK_IMAGE_VIEW_TYPE_1D_ARRAY) std::swap(layers, texels.extent.height);
    if (texels.view_type == VK_IMAGE_VIEW_TYPE_2D_ARRAY) std::swap(layers, texels.extent.depth);
    buffer.region = {0, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, layers}, {}, texels.extent};
    const VkImageCreateInfo info{VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 nullptr,
                                 0,
                                 static_cast<VkImageType>(texels.view_type % 4),
                                 format,
                                 texels.extent,
                                 1,
                                 layers,
                                 VK_SAMPLE_COUNT_1_BIT,
                                 VK_IMAGE_TILING_OPTIMAL,
                                 VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                                     VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                     VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    CHECKED(vkCreateImage, device_, &info, nullptr, &buffer.image);
    VkMemoryRequirements needs;
    CALL(vkGetImageMemoryRequirements)(device_, buffer.image, &needs);
    CHECKED(vkBindImageMemory, device_, buffer.image, allocate_memory(needs, 0), 0);
    const VkImageViewCreateInfo view{
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,       nullptr, 0,  buffer.image,
        static_cast<VkImageViewType>(texels.view_type), format,  {}, whole_image};
    CHECKED(vkCreateImageView, device_, &view, nullptr, &buffer.view);
  }

  /// Waits until the host and later shaders can read what it wrote.
  void run(const Dispatch& dispatch) {
    const std::vector<VkDescriptorSetLayout> layouts = set_layouts(dispatch.bindings);
    const auto set_count = static_cast<std::uint32_t>(layouts.size());
    const std::vector<VkDescriptorSet> sets = bind(dispatch.bindings, layouts);
    const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                   static_cast<std::uint32_t>(dispatch.push_constants.size)};
    const VkPipelineLayoutCreateInfo layout_info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                 nullptr,
                                                 0,
                                                 set_count,
                                                 layouts.data(),
                                                 push.size > 0 ? 1U : 0U,
                                                 &push};
    VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO};
    CHECKED(vkCreatePipelineLayout, device_, &layout_info, nullptr, &info.layout);
    const VkShaderModuleCreateInfo code{
        VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, dispatch.spirv.size(),
        reinterpret_cast<const std::uint32_t*>(dispatch.spirv.data())};
    info.stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  nullptr,
                  0,
                  VK_SHADER_STAGE_COMPUTE_BIT,
                  VK_NULL_HANDLE,
                  dispatch.entry.c_str()};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT subgroups{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT, nullptr,
        dispatch.subgroup_size};
    constexpr auto zeros = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT;
    const VkPipelineRobustnessCreateInfoEXT robust{
        VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,        nullptr, zeros, zeros, {},
        VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_ROBUST_IMAGE_ACCESS_EXT};
    if (dispatch.is_robust && can_read_zeros_) info.pNext = &robust;
    if (dispatch.subgroup_size != 0) {
      info.stage.pNext = &subgroups;
      info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;
    }
    CHECKED(vkCreateShaderModule, device_, &code, nullptr, &info.stage.module);
    VkPipeline pipeline = VK_NULL_HANDLE;
    CHECKED(vkCreateComputePipelines, device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);

    const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 nullptr, pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                                 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    CHECKED(vkAllocateCommandBuffers, device_, &allocation, &commands);
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECKED(vkBeginCommandBuffer, commands, &begin);
    for (const Binding& binding : dispatch.bindings) fill_image(commands, binding.buffer);
    CALL(vkCmdBindPipeline)(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    CALL(vkCmdBindDescriptorSets)(commands, VK_PIPELINE_BIND_POINT_COMPUTE, info.layout, 0,
                                  set_count, sets.data(), 0, nullptr);
    if (push.size > 0)
      CALL(vkCmdPushConstants)(commands, info.layout, push.stageFlags, 0, push.size,
                               dispatch.push_constants.bytes);
    CALL(vkCmdDispatch)(commands, dispatch.x, dispatch.y, dispatch.z);
    wait(commands);
    for (const Binding& binding : dispatch.bindings) {
      const Buffer& buffer = binding.buffer;
      if (binding.type != VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) continue;
      CALL(vkCmdCopyImageToBuffer)(commands, buffer.image, VK_IMAGE_LAYOUT_GENERAL, buffer.handle,
                                   1, &buffer.region);
      wait(commands);
    }
    CHECKED(vkEndCommandBuffer, commands);
    const VkSubmitInfo submission{
        VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 0, nullptr, nullptr, 1, &commands};
    CHECKED(vkQueueSubmit, queue_, 1, &submission, VK_NULL_HANDLE);
    CHECKED(vkQueueWaitIdle, queue_);
  }

 private:
  static constexpr VkImageSubresourceRange whole_image{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0,
                                                       VK_REMAINING_ARRAY_LAYERS};

  VkDeviceMemory allocate_memory(const VkMemoryRequirements& needs, VkFlags wanted) {
    VkPhysicalDeviceMemoryProperties kinds;
    CALL(vkGetPhysicalDeviceMemoryProperties)(physical_, &kinds);
    std::uint32_t kind = 0;
    while ((needs.memoryTypeBits >> kind & 1U) == 0 ||
           (kinds.memoryTypes[kind].propertyFlags & wanted) != wanted)
      ++kind;
    const VkMemoryAllocateFlagsInfo addressed{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                              VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                          has_addresses_ ? &addressed : nullptr, needs.size, kind};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    CHECKED(vkAllocateMemory, device_, &allocation, nullptr, &memory);
    return memory;
  }

  /// For all that came before, and for an image that may be given to enter the general layout.
  void wait(VkCommandBuffer commands, VkImage image = VK_NULL_HANDLE) {
    const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, any, any};
    const VkImageMemoryBarrier to_general{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          nullptr,
                                          any,
                                          any,
                                          VK_IMAGE_LAYOUT_UNDEFINED,
                                          VK_IMAGE_LAYOUT_GENERAL,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          image,
                                          whole_image};
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    CALL(vkCmdPipelineBarrier)(commands, all, all | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                               nullptr, image != VK_NULL_HANDLE ? 1 : 0, &to_general);
  }

  void fill_image(VkCommandBuffer commands, const Buffer& buffer) {
    if (buffer.image == VK_NULL_HANDLE) return;
    wait(commands, buffer.image);
    CALL(vkCmdCopyBufferToImage)(commands, buffer.handle, buffer.image, VK_IMAGE_LAYOUT_GENERAL, 1,
                                 &buffer.region);
    wait(commands);
  }

  void open(bool is_1_2) {
#define MEMBER(name) PFN_##name name = reinterpret_cast<PFN_##name>(look_up(instance, #name))
    struct Calls {
      PFN_vkGetInstanceProcAddr look_up;
      VkInstance instance;
      MEMBER(vkEnumerateDeviceExtensionProperties);
      MEMBER(vkGetPhysicalDeviceProperties);
      MEMBER(vkGetPhysicalDeviceFeatures2);
      MEMBER(vkGetPhysicalDeviceQueueFamilyProperties);
    };
    const vkdrift::DeviceSetup setup(Calls{look_up_, instance_}, physical_, true);
    has_addresses_ = setup.features.count("bufferDeviceAddress") > 0 && is_1_2;
    can_read_zeros_ = setup.can_read_zeros();
    if (!setup.queue_family) throw std::runtime_error("the device has no compute queue");
    const std::uint32_t family = *setup.queue_family;
    const VkDeviceCreateInfo info = setup.create_info();
    CHECKED(vkCreateDevice, physical_, &info, nullptr, &device_);
    CALL(vkGetDeviceQueue)(device_, family, 0, &queue_);
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                       family};
    CHECKED(vkCreateCommandPool, device_, &pool, nullptr, &pool_);
    const VkSamplerCreateInfo sampler{VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
    CHECKED(vkCreateSampler, device_, &sampler, nullptr, &sampler_);
  }

  std::vector<VkDescriptorSetLayout> set_layouts(const std::vector<Binding>& bindings) {
    std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets(1);
    for (const Binding& binding : bindings) {
      sets.resize(std::max<std::size_t>(sets.size(), binding.set + 1));
      if (binding.index == 0)
        sets[binding.set].push_back({binding.number, binding.type, 0, VK_SHADER_STAGE_COMPUTE_BIT});
      ++sets[binding.set].back().descriptorCount;
    }
    std::vector<VkDescriptorSetLayout> layouts;
    for (const auto& set : sets) {
      const VkDescriptorSetLayoutCreateInfo info{
          VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
          static_cast<std::uint32_t>(set.size()), set.data()};
      CHECKED(vkCreateDescriptorSetLayout, device_, &info, nullptr, &layouts.emplace_back());
    }
    return layouts;
  }

  std::vector<VkDescriptorSet> bind(const std::vector<Binding>& bindings,
                                    const std::vector<VkDescriptorSetLayout>& layouts) {
    const auto set_count = static_cast<std::uint32_t>(layouts.size());
    std::vector<VkDescriptorPoolSize> sizes{{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}};
    for (const Binding& binding : bindings) sizes.push_back({binding.type, 1});
    const VkDescriptorPoolCreateInfo pool{
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr,     0, set_count,
        static_cast<std::uint32_t>(sizes.size()),      sizes.data()};
    VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                           VK_NULL_HANDLE, set_count, layouts.data()};
    CHECKED(vkCreateDescriptorPool, device_, &pool, nullptr, &allocation.descriptorPool);
    std::vector<VkDescriptorSet> sets(set_count);
    CHECKED(vkAllocateDescriptorSets, device_, &allocation, sets.data());
    for (const Binding& binding : bindings) {
      // Vulkan reads the one of these that the type asks for.
      const VkDescriptorImageInfo image{sampler_, binding.buffer.view, VK_IMAGE_LAYOUT_GENERAL};
      const VkDescriptorBufferInfo range{binding.buffer.handle, binding.start, binding.size};
      const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       nullptr,
                                       sets[binding.set],
                                       binding.number,
                                       binding.index,
                                       1,
                                       binding.type,
                                       &image,
                                       &range,
                                       &binding.buffer.texel_view};
      CALL(vkUpdateDescriptorSets)(device_, 1, &write, 0, nullptr);
    }
    return sets;
  }

  PFN_vkGetInstanceProcAddr look_up_ = nullptr;
  VkInstance instance_ = VK_NULL_HANDLE;
  VkPhysicalDevice physical_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkSampler sampler_ = VK_NULL_HANDLE;
  bool has_addresses_ = false;
  bool can_read_zeros_ = false;
};
