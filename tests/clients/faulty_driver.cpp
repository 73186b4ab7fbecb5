// A layer that stands for a faulty driver: it makes a push constant of 3 larger by 0.1%.

#include <vulkan/vk_layer.h>

#include <cstring>
#include <string_view>

namespace faulty {
namespace {

PFN_vkGetInstanceProcAddr next_of_instance = nullptr;
PFN_vkGetDeviceProcAddr next_of_device = nullptr;
PFN_vkCmdPushConstants next_push = nullptr;

/// Takes this layer's link off the loader's list.
template <typename Info>
auto take_link(const void* chain, VkStructureType type) {
  auto* info = static_cast<Info*>(const_cast<void*>(chain));
  while (info->sType != type || info->function != VK_LAYER_LINK_INFO)
    info = static_cast<Info*>(const_cast<void*>(info->pNext));
  const auto link = *info->u.pLayerInfo;
  info->u.pLayerInfo = link.pNext;
  return link;
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* instance) {
  next_of_instance = take_link<VkLayerInstanceCreateInfo>(
                         info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                         .pfnNextGetInstanceProcAddr;
  return reinterpret_cast<PFN_vkCreateInstance>(next_of_instance(nullptr, "vkCreateInstance"))(
      info, allocator, instance);
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
  const auto link =
      take_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  next_of_device = link.pfnNextGetDeviceProcAddr;
  return reinterpret_cast<PFN_vkCreateDevice>(link.pfnNextGetInstanceProcAddr(
      nullptr, "vkCreateDevice"))(physical, info, allocator, device);
}

void push_constants(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages,
                    std::uint32_t offset, std::uint32_t size, const void* values) {
  const float right = 3;
  const float wrong = 3.003F;
  const bool is_hit = size == sizeof(right) && std::memcmp(values, &right, size) == 0;
  next_push(commands, layout, stages, offset, size, is_hit ? &wrong : values);
}

}  // namespace
}  // namespace faulty

// NOLINTBEGIN(readability-identifier-naming): the loader looks for these names
extern "C" PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice device, const char* pName) {
  using namespace faulty;
  const std::string_view name = pName;
  if (name == "vkGetDeviceProcAddr")
    return reinterpret_cast<PFN_vkVoidFunction>(vkGetDeviceProcAddr);
  if (name != "vkCmdPushConstants") return next_of_device(device, pName);
  next_push = reinterpret_cast<PFN_vkCmdPushConstants>(next_of_device(device, pName));
  return reinterpret_cast<PFN_vkVoidFunction>(push_constants);
}

extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* pName) {
  using namespace faulty;
  const std::string_view name = pName;
  if (name == "vkCreateInstance") return reinterpret_cast<PFN_vkVoidFunction>(create_instance);
  if (name == "vkCreateDevice") return reinterpret_cast<PFN_vkVoidFunction>(create_device);
  return next_of_instance(instance, pName);
}
// NOLINTEND(readability-identifier-naming)
