#pragma once

#include <vulkan/vk_layer.h>
#include <vulkan/vulkan_core.h>

#include <map>
#include <string>

// The layer is written on Vulkan's C interface, since that is what the loader calls.

namespace vkdrift::capture {

// clang-format off
#ifdef VK_KHR_maintenance6
#define VKDRIFT_NEWER_CALLS(CALL)                                                                  \
  CALL(CmdBindDescriptorSets2KHR) CALL(CmdPushConstants2KHR) CALL(CmdPushDescriptorSet2KHR)        \
  CALL(CmdPushDescriptorSetWithTemplate2KHR) CALL(CmdBindShadersEXT)
#else
#define VKDRIFT_NEWER_CALLS(CALL)
#endif

#define VKDRIFT_CALLS(CALL)                                                                        \
  CALL(GetDeviceProcAddr) CALL(DestroyDevice) CALL(SetDebugUtilsObjectNameEXT)                     \
  CALL(AllocateMemory) CALL(FreeMemory) CALL(MapMemory) CALL(GetBufferMemoryRequirements)          \
  CALL(CreateBuffer) CALL(DestroyBuffer) CALL(BindBufferMemory) CALL(BindBufferMemory2KHR)         \
  CALL(GetBufferDeviceAddressKHR) CALL(CreateBufferView) CALL(DestroyBufferView)                   \
  CALL(CreateImage) CALL(DestroyImage) CALL(CreateImageView) CALL(DestroyImageView)                \
  CALL(CreateSampler) CALL(DestroySampler)                                                         \
  CALL(CreateShaderModule) CALL(DestroyShaderModule) CALL(CreateComputePipelines)                  \
  CALL(DestroyPipeline) CALL(CreatePipelineLayout) CALL(DestroyPipelineLayout)                     \
  CALL(CreateDescriptorSetLayout) CALL(DestroyDescriptorSetLayout) CALL(AllocateDescriptorSets)    \
  CALL(FreeDescriptorSets) CALL(ResetDescriptorPool) CALL(DestroyDescriptorPool)                   \
  CALL(UpdateDescriptorSets) CALL(CreateDescriptorUpdateTemplateKHR)                               \
  CALL(DestroyDescriptorUpdateTemplateKHR) CALL(UpdateDescriptorSetWithTemplateKHR)                \
  CALL(CreateCommandPool) CALL(ResetCommandPool) CALL(DestroyCommandPool)                          \
  CALL(AllocateCommandBuffers) CALL(FreeCommandBuffers) CALL(BeginCommandBuffer)                   \
  CALL(EndCommandBuffer) CALL(ResetCommandBuffer) CALL(CmdExecuteCommands)                         \
  CALL(CmdBindPipeline) CALL(CmdBindDescriptorSets) CALL(CmdPushConstants)                         \
  CALL(CmdPushDescriptorSetKHR) CALL(CmdPushDescriptorSetWithTemplateKHR)                          \
  CALL(CmdBeginConditionalRenderingEXT) CALL(CmdEndConditionalRenderingEXT)                        \
  CALL(CmdDispatch) CALL(CmdDispatchBaseKHR) CALL(CmdDispatchIndirect)                             \
  CALL(CmdPipelineBarrier) CALL(CmdCopyBuffer) CALL(CmdCopyImageToBuffer) CALL(CmdSetEvent)        \
  CALL(CreateEvent) CALL(DestroyEvent) CALL(GetEventStatus) CALL(ResetEvent)                       \
  CALL(QueueSubmit) CALL(QueueSubmit2KHR) CALL(QueueWaitIdle) CALL(DeviceWaitIdle)                 \
  CALL(WaitForFences) CALL(GetFenceStatus) CALL(WaitSemaphoresKHR)                                 \
  CALL(GetSemaphoreCounterValueKHR) VKDRIFT_NEWER_CALLS(CALL)
// clang-format on

/// The next layer's functions. One that ends in KHR also stands for the core's of that name.
struct Calls {
#define VKDRIFT_MEMBER(name) PFN_vk##name name = nullptr;
  VKDRIFT_CALLS(VKDRIFT_MEMBER)
#undef VKDRIFT_MEMBER
};

/// By their names in Calls, with "vk" in front.
using Hooks = std::map<std::string, PFN_vkVoidFunction>;

/// The cast checks the function's type.
#define VKDRIFT_HOOK(name, ...) \
  {"vk" #name, reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_vk##name>(__VA_ARGS__))}

Hooks resource_hooks();
Hooks pipeline_hooks();
Hooks descriptor_hooks();
Hooks command_buffer_hooks();
Hooks binding_hooks();
Hooks queue_hooks();

template <typename Structure>
const Structure* find_in_chain(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<const Structure*>(link);
}

}  // namespace vkdrift::capture
