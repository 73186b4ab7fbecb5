#include "kernels/vulkan/instance.hpp"
#include "kernels/platform/process.hpp"

#include <fmt/core.h>

#include <string_view>
#include <utility>

namespace vkdrift {
namespace {

constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";

[[noreturn]] void fail_without_driver(std::string_view cause) {
  throw VulkanUnavailable(
      fmt::format("no Vulkan driver was found ({}); install your GPU's driver, or "
                  "mesa-vulkan-drivers for a software one, or use --backend cpu",
                  cause));
}

vk::raii::Context load_vulkan() {
  try {
    return {};
  } catch (const std::runtime_error&) {
    fail_without_driver("the loader, libvulkan1, is missing too");
  }
}

/// The version of Vulkan that it knows, or 0 if it is not installed.
std::uint32_t validation_layer_version(const vk::raii::Context& context) {
  for (const vk::LayerProperties& layer : context.enumerateInstanceLayerProperties()) {
    if (std::string_view(layer.layerName.data()) == validation_layer) return layer.specVersion;
  }
  return 0;
}

VKAPI_ATTR VkBool32 VKAPI_CALL forward_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                               VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                                               const VkDebugUtilsMessengerCallbackDataEXT* data,
                                               void* handler) {
  // These come of opening the device, and say nothing of what runs on it: a layer objects to what
  // is newer than itself, and to Vulkan-Hpp's looking up of every function.
  for (const char* part : {"unknown VkStructureType", "is not supported by this layer",
                           "which is an instance level function"}) {
    if (std::string_view(data->pMessage).find(part) != std::string::npos) return VK_FALSE;
  }
  (*static_cast<ValidationHandler*>(handler))(data->pMessage);
  return VK_FALSE;
}

vk::DebugUtilsMessengerCreateInfoEXT messenger_info(ValidationHandler& handler) {
  // The C structure, because the callback's C++ type differs between releases of Vulkan-Hpp.
  const VkDebugUtilsMessengerCreateInfoEXT c_info{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = forward_message,
      .pUserData = &handler};
  vk::DebugUtilsMessengerCreateInfoEXT info;
  info = c_info;
  return info;
}

}  // namespace

Instance::Instance(ValidationHandler handler)
    : handler_(std::move(handler)), context_(load_vulkan()) {
  if (handler_ && validation_layer_version(context_) == 0) {
    throw VulkanUnavailable(
        fmt::format("{} is not installed; install vulkan-validationlayers", validation_layer));
  }
  try {
    create_instance();
    physical_devices_ = instance_.enumeratePhysicalDevices();
  } catch (const vk::SystemError& error) {
    fail_without_driver(error.what());
  }
  if (physical_devices_.empty()) fail_without_driver("no driver offers a device");
}

bool Instance::admits(std::uint32_t version) const {
  return !handler_ || validation_layer_version(context_) >= version;
}

void Instance::create_instance() {
  const vk::ApplicationInfo application{.pApplicationName = "vkdrift",
                                        .apiVersion = VK_API_VERSION_1_3};
  vk::InstanceCreateInfo info{.pApplicationInfo = &application};
  std::vector<const char*> extensions;

  // Without this, the loader hides MoltenVK.
  for (const auto& offered : context_.enumerateInstanceExtensionProperties()) {
    if (std::string_view(offered.extensionName.data()) ==
        VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME) {
      extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
      info.flags = vk::InstanceCreateFlagBits::eEnumeratePortabilityKHR;
    }
  }

  const auto synchronisation = vk::ValidationFeatureEnableEXT::eSynchronizationValidation;
  const vk::ValidationFeaturesEXT validation{.enabledValidationFeatureCount = 1,
                                             .pEnabledValidationFeatures = &synchronisation};
  if (handler_) {
    // Or else it sees the accesses of copies, and none of shaders.
    suggest_environment("VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "true");
    extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    extensions.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);
    info.pNext = &validation;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &validation_layer;
  }
  info.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
  info.ppEnabledExtensionNames = extensions.data();

  instance_ = context_.createInstance(info);
  if (handler_) messenger_ = instance_.createDebugUtilsMessengerEXT(messenger_info(handler_));
}

}  // namespace vkdrift
