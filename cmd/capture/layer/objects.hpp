#pragma once

#include <memory>
#include <optional>
#include <span>

#include "cmd/capture/layer/calls.hpp"
#include "cmd/capture/record.hpp"
#include "kernels/shader/uses.hpp"

// What the layer knows of a program's objects. Descriptors hold weak pointers, since a set may
// outlive what was written to it.

namespace vkdrift::capture {

struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  VkDeviceSize size = 0;
  bool can_be_copied = true;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  VkDeviceSize memory_offset = 0;
  VkDeviceAddress address = 0;
};

struct Range {
  std::weak_ptr<Buffer> buffer;
  VkDeviceSize offset = 0;
  VkDeviceSize size = 0;
};

/// A view of an image, or of a range as texels.
struct TexelView {
  std::string obstacle;  ///< why no config can describe it
  Image shape;
  Range range;
  VkImage image = VK_NULL_HANDLE;
  VkImageSubresourceLayers layers{};
  VkExtent3D extent{};
};

struct Descriptor {
  Range range;
  std::weak_ptr<TexelView> view;
  VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
  bool filters = false;  ///< its sampler differs from the one that configs have
};

struct LayoutBinding {
  VkDescriptorType type{};
  std::uint32_t count = 0;
  std::size_t first_dynamic = 0;  ///< among its set's dynamic offsets
  bool filters = false;           ///< as in Descriptor, for immutable samplers
  bool changes_after_binding = false;

  [[nodiscard]] bool is_dynamic() const {
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
           type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
  }
};

struct SetLayout {
  std::map<std::uint32_t, LayoutBinding> bindings;
  std::size_t dynamic_count = 0;
};

struct DescriptorSet {
  std::shared_ptr<SetLayout> layout;
  std::map<std::array<std::uint32_t, 2>, Descriptor> descriptors;  ///< by binding and element
  bool is_pushed = false;
};

struct UpdateTemplate {
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
  VkPipelineBindPoint bind_point{};
};

struct PipelineLayout {
  std::vector<std::shared_ptr<SetLayout>> sets;
  std::size_t push_size = 0;
};

struct Module {
  Spirv words;
  std::string name;
};

struct Pipeline {
  std::shared_ptr<Module> module;  ///< null where only its identifier was given
  std::size_t push_size = 0;
  Record start;                    ///< what all its dispatches share
  std::optional<ShaderUses> uses;  ///< from its first dispatch on
};

/// Host memory for copies.
struct Staged {
  std::shared_ptr<const void> owner;
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  const std::byte* bytes = nullptr;
};

/// A dispatch in a command buffer.
struct Snapshot {
  Record record;  ///< with a cause if it has no copies
  std::shared_ptr<Module> module;
  Staged staged;
  std::vector<std::array<std::size_t, 2>> offsets;  ///< of each Contents there, before and after
  /// Places whose bytes tell dispatches apart, so that the key is known only once it has run.
  std::vector<std::size_t> uniforms;
  bool is_indirect = false;  ///< then its counts come first in `staged`
  /// Places from which it may take addresses.
  std::vector<std::size_t> address_sources;
  std::uint64_t last_submitted = 0;  ///< as in Record::number

  [[nodiscard]] bool has_final_key() const { return uniforms.empty() && !is_indirect; }
  [[nodiscard]] std::span<const std::byte> bytes(std::size_t contents, bool is_after) const {
    return {staged.bytes + offsets[contents][is_after ? 1 : 0], record.contents[contents].size};
  }
};

struct BoundSet {
  std::shared_ptr<DescriptorSet> set;
  std::vector<std::uint32_t> dynamic_offsets;
};

struct Recording {
  std::shared_ptr<Pipeline> pipeline;
  std::map<std::uint32_t, BoundSet> sets;
  std::vector<std::uint8_t> push_constants;
  bool is_conditional = false;
  /// Null for one that the filter leaves out.
  std::vector<std::shared_ptr<Snapshot>> dispatches;
  std::map<std::string, std::size_t> counts;  ///< by key
};

struct CommandBuffer {
  std::uint32_t queue_family = 0;
  Recording recording;
};

}  // namespace vkdrift::capture
