// The loader's way into the layer: instances, devices and the lookup of functions.

#include "cmd/capture/layer/device.hpp"
#include "cmd/capture/layer/journal.hpp"

namespace vkdrift::capture {
namespace {

struct Instance {
  VkInstance handle = VK_NULL_HANDLE;
  PFN_vkGetInstanceProcAddr look_up = nullptr;
  std::uint32_t api_version = 0;
  PFN_vkDestroyInstance destroy = nullptr;
  PFN_vkGetPhysicalDeviceProperties properties = nullptr;
  PFN_vkGetPhysicalDeviceProperties2 more_properties = nullptr;
  PFN_vkGetPhysicalDeviceMemoryProperties memory = nullptr;
};

struct Layer {
  std::recursive_mutex mutex;
  std::map<const void*, Instance> instances;
  std::map<const void*, Device> devices;
};

/// It is never destroyed, since a program may use Vulkan while it exits.
Layer& layer() {
  static auto* const only = new Layer;
  return *only;
}

/// An instance or a device shares its first word with all that belongs to it.
const void* key_of(const void* handle) { return *static_cast<const void* const*>(handle); }

Instance instance_of(const void* handle) {
  const auto lock = lock_layer();
  return layer().instances.at(key_of(handle));
}

template <typename Info>
Info* loader_info(const void* chain, VkStructureType type, VkLayerFunction function) {
  const Info* info = find_in_chain<Info>(chain, type);
  while (info != nullptr && info->function != function)
    info = find_in_chain<Info>(info->pNext, type);
  return const_cast<Info*>(info);
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* handle) {
  auto* link = loader_info<VkLayerInstanceCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
  Instance instance{.look_up = link->u.pLayerInfo->pfnNextGetInstanceProcAddr};
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  const auto load = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(instance.look_up(instance.handle, name));
  };
  PFN_vkCreateInstance create = nullptr;
  load(create, "vkCreateInstance");
  if (const VkResult result = create(info, allocator, handle); result != VK_SUCCESS) return result;
  instance.handle = *handle;
  if (info->pApplicationInfo != nullptr) instance.api_version = info->pApplicationInfo->apiVersion;
  load(instance.destroy, "vkDestroyInstance");
  load(instance.properties, "vkGetPhysicalDeviceProperties");
  load(instance.more_properties, "vkGetPhysicalDeviceProperties2");
  load(instance.memory, "vkGetPhysicalDeviceMemoryProperties");
  const auto lock = lock_layer();
  layer().instances[key_of(*handle)] = instance;
  journal();
  return VK_SUCCESS;
}

void destroy_instance(VkInstance handle, const VkAllocationCallbacks* allocator) {
  const Instance instance = instance_of(handle);
  {
    const auto lock = lock_layer();
    layer().instances.erase(key_of(handle));
  }
  instance.destroy(handle, allocator);
}

Calls load_calls(VkDevice device, PFN_vkGetDeviceProcAddr look_up) {
  // A layer below may know only the extension's name, and must not be bypassed.
  const auto load = [&](std::string name) {
    const PFN_vkVoidFunction function = look_up(device, name.c_str());
    if (function != nullptr || !name.ends_with("KHR")) return function;
    name.resize(name.size() - 3);
    return look_up(device, name.c_str());
  };
  Calls calls;
#define VKDRIFT_LOAD(name) calls.name = reinterpret_cast<PFN_vk##name>(load("vk" #name));
  VKDRIFT_CALLS(VKDRIFT_LOAD)
#undef VKDRIFT_LOAD
  calls.GetDeviceProcAddr = look_up;
  return calls;
}

Record facts_of(const Instance& instance, VkPhysicalDevice physical,
                const VkDeviceCreateInfo& info) {
  VkPhysicalDeviceSubgroupProperties subgroups{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups};
  instance.properties(physical, &all.properties);
  if (std::min(instance.api_version, all.properties.apiVersion) >= VK_API_VERSION_1_1)
    instance.more_properties(physical, &all);
  const auto* chained = find_in_chain<VkPhysicalDeviceFeatures2>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  const auto* features = chained != nullptr ? &chained->features : info.pEnabledFeatures;
  const auto* stricter = find_in_chain<VkPhysicalDeviceRobustness2FeaturesEXT>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT);
  Record facts{.device = all.properties.deviceName, .device_subgroup_size = subgroups.subgroupSize};
  if (features != nullptr && features->robustBufferAccess == VK_TRUE)
    facts.robustness = Robustness::any_value;
  if (stricter != nullptr && stricter->robustBufferAccess2 == VK_TRUE)
    facts.robustness = Robustness::zeros;
  const auto* images = find_in_chain<VkPhysicalDeviceImageRobustnessFeatures>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_ROBUSTNESS_FEATURES);
  const auto* core = find_in_chain<VkPhysicalDeviceVulkan13Features>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
  facts.has_robust_images = (images != nullptr && images->robustImageAccess == VK_TRUE) ||
                            (core != nullptr && core->robustImageAccess == VK_TRUE) ||
                            (stricter != nullptr && stricter->robustImageAccess2 == VK_TRUE);
  return facts;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* handle) {
  const auto from_loader = [&](VkLayerFunction function) {
    return loader_info<VkLayerDeviceCreateInfo>(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, function);
  };
  const VkLayerDeviceLink link = *from_loader(VK_LAYER_LINK_INFO)->u.pLayerInfo;
  from_loader(VK_LAYER_LINK_INFO)->u.pLayerInfo = link.pNext;
  const Instance instance = instance_of(physical);
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      link.pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
  if (const VkResult result = create(physical, info, allocator, handle); result != VK_SUCCESS)
    return result;
  VkPhysicalDeviceMemoryProperties memory{};
  instance.memory(physical, &memory);
  const auto lock = lock_layer();
  Device& device = layer().devices[key_of(*handle)];
  device.handle = *handle;
  device.next = load_calls(*handle, link.pfnNextGetDeviceProcAddr);
  device.set_loader_data = from_loader(VK_LOADER_DATA_CALLBACK)->u.pfnSetDeviceLoaderData;
  device.start = facts_of(instance, physical, *info);
  device.staging = std::make_unique<Staging>(*handle, device.next, memory);
  return VK_SUCCESS;
}

void destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  const PFN_vkDestroyDevice destroy = device.next.DestroyDevice;
  {
    const auto lock = lock_layer();
    drain(device);
    destroy_tails(device);
    layer().devices.erase(key_of(handle));
  }
  destroy(handle, allocator);
}

PFN_vkVoidFunction get_device_function(VkDevice handle, const char* name);

/// The layer's function in place of the next one's, unless that is absent.
PFN_vkVoidFunction hooked(const std::string& name, PFN_vkVoidFunction next) {
  static const Hooks& hooks = *[] {
    auto* const all = new Hooks{VKDRIFT_HOOK(GetDeviceProcAddr, get_device_function),
                                VKDRIFT_HOOK(DestroyDevice, destroy_device)};
    const auto lock = lock_layer();
    if (journal() == nullptr) return all;
    for (const auto part : {resource_hooks, pipeline_hooks, descriptor_hooks, command_buffer_hooks,
                            binding_hooks, queue_hooks})
      all->merge(part());
    return all;
  }();
  for (const std::string& spelling : {name, name + "KHR"}) {
    if (next != nullptr && hooks.contains(spelling)) return hooks.at(spelling);
  }
  return next;
}

PFN_vkVoidFunction get_device_function(VkDevice handle, const char* name) {
  return hooked(name, device_of(handle).next.GetDeviceProcAddr(handle, name));
}

PFN_vkVoidFunction get_instance_function(VkInstance handle, const char* name) {
  const Hooks own{VKDRIFT_HOOK(GetInstanceProcAddr, get_instance_function),
                  VKDRIFT_HOOK(CreateInstance, create_instance),
                  VKDRIFT_HOOK(DestroyInstance, destroy_instance),
                  VKDRIFT_HOOK(CreateDevice, create_device)};
  if (own.contains(name)) return own.at(name);
  if (handle == VK_NULL_HANDLE) return nullptr;
  return hooked(name, instance_of(handle).look_up(handle, name));
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock_layer() { return std::unique_lock(layer().mutex); }

Device& device_of(const void* handle) {
  const auto lock = lock_layer();
  return layer().devices.at(key_of(handle));
}

}  // namespace vkdrift::capture

extern "C" [[gnu::visibility("default")]] VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface* pVersionStruct) {  // NOLINT(readability-identifier-naming)
  pVersionStruct->loaderLayerInterfaceVersion = 2;
  pVersionStruct->pfnGetInstanceProcAddr = vkdrift::capture::get_instance_function;
  pVersionStruct->pfnGetDeviceProcAddr = vkdrift::capture::get_device_function;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
