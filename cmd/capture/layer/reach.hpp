#pragma once

#include "cmd/capture/layer/device.hpp"

namespace vkdrift::capture {

/// Memory that a dispatch can get at through one descriptor or address.
struct Reach {
  Place place;
  Use use;
  bool is_uniform = false;
  std::shared_ptr<Buffer> buffer;  ///< null for an image
  VkDeviceSize offset = 0;         ///< in that
  std::shared_ptr<TexelView> view;
  VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
};

/// Null for a number that is no address.
std::shared_ptr<Buffer> buffer_at(const Device& device, VkDeviceAddress address);

/// Fills in the record's contents and places, in the order of the result, and blanks the addresses
/// in its push constants. Throws std::runtime_error with the cause if no config can describe them.
std::vector<Reach> find_reaches(const Device& device, const Recording& state,
                                const ShaderUses& uses, Record& record);

}  // namespace vkdrift::capture
