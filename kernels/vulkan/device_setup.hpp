// How a device is opened, both by vkdrift and by the replayer, whose bundles carry this file. So it
// is C++17 on Vulkan's C interface, and includes only the table that is made from the registry.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "vulkan_registry.hpp"

namespace vkdrift {

/// The queue of a Vulkan 1.1 device, and all that it offers to compute shaders.
class DeviceSetup {
 public:
  /// `calls` has Vulkan's functions as members.
  template <typename Calls>
  DeviceSetup(const Calls& calls, VkPhysicalDevice physical, bool with_matrices) {
    std::uint32_t count = 0;
    calls.vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, nullptr);
    std::vector<VkExtensionProperties> offered(count);
    calls.vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, offered.data());
    for (const VkExtensionProperties& extension : offered) {
      if (with_matrices ||
          std::string_view(extension.extensionName).find("cooperative") == std::string::npos)
        offered_.insert(extension.extensionName);
    }
    for (const char* extension : registry::extensions) enable(extension);
    enable("VK_KHR_portability_subset");

    VkPhysicalDeviceProperties properties{};
    calls.vkGetPhysicalDeviceProperties(physical, &properties);
    link_features(VK_VERSION_MINOR(properties.apiVersion));
    calls.vkGetPhysicalDeviceFeatures2(
        physical, reinterpret_cast<VkPhysicalDeviceFeatures2*>(&chain_.front()));
    keep_wanted_features();

    calls.vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    calls.vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families.data());
    // The first compute family with timestamps, or failing that the first compute family.
    for (std::uint32_t i = 0; i < count && timestamp_bits == 0; ++i) {
      const bool computes = (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
      if (!computes || (queue_family && families[i].timestampValidBits == 0)) continue;
      queue_family = queue_.queueFamilyIndex = i;
      timestamp_bits = families[i].timestampValidBits;
    }
  }

  // The chain of features points into the object.
  DeviceSetup(const DeviceSetup&) = delete;
  DeviceSetup& operator=(const DeviceSetup&) = delete;

  [[nodiscard]] const std::set<std::string>& offered_extensions() const { return offered_; }

  /// Whether a pipeline can be made to read zeros past a buffer or an image.
  [[nodiscard]] bool can_read_zeros() const {
    return features.count("pipelineRobustness") > 0 && offered_.count("VK_EXT_robustness2") > 0;
  }

  [[nodiscard]] VkDeviceCreateInfo create_info() const {
    return {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
            &chain_.front(),
            0,
            1,
            &queue_,
            0,
            nullptr,
            static_cast<std::uint32_t>(extensions_.size()),
            extensions_.data()};
  }

  std::set<std::string> features;  ///< those that it enables
  std::optional<std::uint32_t> queue_family;
  std::uint32_t timestamp_bits = 0;

 private:
  /// Every structure of features is laid out like this, and none is longer.
  struct Features {
    std::int32_t type;
    void* next;
    std::array<VkBool32, 64> flags;
    const char* names;
  };

  void enable(const char* extension) {
    if (offered_.count(extension) > 0) extensions_.push_back(extension);
  }

  void link_features(unsigned minor_version) {
    chain_.push_back({VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, nullptr, {}, ""});
    for (const registry::FeatureStruct& row : registry::feature_structs) {
      bool is_known = row.minor_version <= minor_version;
      std::istringstream extensions(row.extensions);
      for (std::string name; extensions >> name;) is_known = is_known || offered_.count(name) > 0;
      if (row.type == 0) chain_.front().names = row.members;
      if (row.type == 0 || !is_known) continue;
      Features& last = chain_.back();
      last.next = &chain_.emplace_back(Features{row.type, nullptr, {}, row.members});
    }
  }

  void keep_wanted_features() {
    for (Features& one : chain_) {
      std::istringstream names(one.names);
      std::string name;
      for (std::size_t i = 0; names >> name; ++i) {
        if (name == "-") one.flags.at(i) = VK_FALSE;
        if (one.flags.at(i) == VK_TRUE) features.insert(name);
      }
    }
  }

  static constexpr float priority = 1;
  std::set<std::string> offered_;
  std::vector<const char*> extensions_;
  std::deque<Features> chain_;
  VkDeviceQueueCreateInfo queue_{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
};

}  // namespace vkdrift
