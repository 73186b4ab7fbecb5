// Descriptor sets, and the three ways to fill them: writes, copies and templates.

#include <cstring>

#include "cmd/capture/layer/device.hpp"

namespace vkdrift::capture {
namespace {

using Element = std::array<std::uint32_t, 2>;

/// An update that runs past its binding goes on in the next.
std::vector<Element> elements_from(const DescriptorSet& set, Element first, std::uint32_t count) {
  std::vector<Element> elements;
  if (!set.layout) return elements;
  const auto& bindings = set.layout->bindings;
  std::uint32_t index = first[1];
  for (auto binding = bindings.lower_bound(first[0]);
       binding != bindings.end() && elements.size() < count; ++binding) {
    for (; index < binding->second.count && elements.size() < count; ++index)
      elements.push_back({binding->first, index});
    index -= std::min(index, binding->second.count);
  }
  return elements;
}

template <typename Info>
Info info_at(const std::byte* data) {
  Info info{};
  std::memcpy(&info, data, sizeof(Info));  // NOLINT(bugprone-sizeof-expression): it may be a handle
  return info;
}

bool is_of_images(VkDescriptorType type) { return type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE; }
bool is_of_buffers(VkDescriptorType type) { return type >= VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER; }

Descriptor descriptor_at(const Device& device, VkDescriptorType type, const std::byte* data) {
  if (is_of_images(type)) {
    const auto info = info_at<VkDescriptorImageInfo>(data);
    return {.view = device.image_views[info.imageView],
            .layout = info.imageLayout,
            .filters = type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER &&
                       device.filtering_samplers.contains(info.sampler)};
  }
  if (!is_of_buffers(type)) return {.view = device.buffer_views[info_at<VkBufferView>(data)]};
  const auto info = info_at<VkDescriptorBufferInfo>(data);
  const auto buffer = device.buffers[info.buffer];
  if (!buffer) return {};
  return {.range = {buffer, info.offset, std::min(info.range, buffer->size - info.offset)}};
}

void write_entry(const Device& device, DescriptorSet& set,
                 const VkDescriptorUpdateTemplateEntry& entry, const void* data) {
  if (entry.descriptorType > VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC) return;
  std::size_t offset = entry.offset;
  for (const Element element :
       elements_from(set, {entry.dstBinding, entry.dstArrayElement}, entry.descriptorCount)) {
    set.descriptors[element] =
        descriptor_at(device, entry.descriptorType, static_cast<const std::byte*>(data) + offset);
    offset += entry.stride;
  }
}

void note_set_layout(Device& device, const VkDescriptorSetLayoutCreateInfo& info,
                     VkDescriptorSetLayout handle) {
  const auto* flags = find_in_chain<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
  SetLayout layout;
  for (std::uint32_t i = 0; i < info.bindingCount; ++i) {
    const VkDescriptorSetLayoutBinding& given = info.pBindings[i];
    LayoutBinding& binding = layout.bindings[given.binding];
    binding = {given.descriptorType, given.descriptorCount};
    binding.changes_after_binding =
        flags != nullptr && flags->bindingCount > 0 &&
        (flags->pBindingFlags[i] & ~VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT) != 0;
    binding.filters =
        binding.type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER &&
        given.pImmutableSamplers != nullptr &&
        std::any_of(given.pImmutableSamplers, given.pImmutableSamplers + binding.count,
                    [&](VkSampler one) { return device.filtering_samplers.contains(one); });
  }
  for (auto& [number, binding] : layout.bindings) {
    binding.first_dynamic = layout.dynamic_count;
    layout.dynamic_count += binding.is_dynamic() ? binding.count : 0;
  }
  device.set_layouts.add(handle, layout);
}

VkResult allocate_sets(VkDevice handle, const VkDescriptorSetAllocateInfo* info,
                       VkDescriptorSet* sets) {
  Device& device = device_of(handle);
  const VkResult result = device.next.AllocateDescriptorSets(handle, info, sets);
  const auto lock = lock_layer();
  for (std::uint32_t i = 0; result == VK_SUCCESS && i < info->descriptorSetCount; ++i) {
    device.sets.add(sets[i], {device.set_layouts[info->pSetLayouts[i]]});
    device.descriptor_pools[info->descriptorPool].insert(sets[i]);
  }
  return result;
}

void forget_sets(Device& device, VkDescriptorPool pool, std::uint32_t count,
                 const VkDescriptorSet* sets) {
  for (VkDescriptorSet set : std::span(sets, count)) {
    device.sets.erase(set);
    device.descriptor_pools[pool].erase(set);
  }
}

constexpr auto forget_descriptor_pool = [](Device& device, VkDescriptorPool pool, auto /*more*/) {
  for (VkDescriptorSet set : device.descriptor_pools[pool]) device.sets.erase(set);
  device.descriptor_pools.erase(pool);
};

void note_updates(Device& device, std::uint32_t write_count, const VkWriteDescriptorSet* writes,
                  std::uint32_t copy_count, const VkCopyDescriptorSet* copies) {
  for (const VkWriteDescriptorSet& write : std::span(writes, write_count)) {
    if (const auto set = device.sets[write.dstSet]) write_descriptors(device, *set, write);
  }
  for (const VkCopyDescriptorSet& copy : std::span(copies, copy_count)) {
    const auto source = device.sets[copy.srcSet];
    const auto target = device.sets[copy.dstSet];
    if (!source || !target) continue;
    const auto from =
        elements_from(*source, {copy.srcBinding, copy.srcArrayElement}, copy.descriptorCount);
    const auto to =
        elements_from(*target, {copy.dstBinding, copy.dstArrayElement}, copy.descriptorCount);
    for (std::size_t i = 0; i < std::min(from.size(), to.size()); ++i)
      target->descriptors[to[i]] = source->descriptors[from[i]];
  }
}

void note_template(Device& device, const VkDescriptorUpdateTemplateCreateInfo& info,
                   VkDescriptorUpdateTemplate handle) {
  const VkDescriptorUpdateTemplateEntry* first = info.pDescriptorUpdateEntries;
  device.templates.add(handle,
                       {{first, first + info.descriptorUpdateEntryCount}, info.pipelineBindPoint});
}

void note_update_by_template(Device& device, VkDescriptorSet set, VkDescriptorUpdateTemplate by,
                             const void* data) {
  if (device.sets[set] && device.templates[by])
    write_descriptors(device, *device.sets[set], *device.templates[by], data);
}

}  // namespace

void write_descriptors(const Device& device, DescriptorSet& set,
                       const VkWriteDescriptorSet& write) {
  const auto from = [&]<typename Info>(const Info* infos) {
    write_entry(device, set,
                {write.dstBinding, write.dstArrayElement, write.descriptorCount,
                 write.descriptorType, 0, sizeof(std::array<Info, 1>)},
                static_cast<const void*>(infos));
  };
  if (is_of_images(write.descriptorType)) return from(write.pImageInfo);
  is_of_buffers(write.descriptorType) ? from(write.pBufferInfo) : from(write.pTexelBufferView);
}

void write_descriptors(const Device& device, DescriptorSet& set, const UpdateTemplate& by,
                       const void* data) {
  for (const VkDescriptorUpdateTemplateEntry& entry : by.entries)
    write_entry(device, set, entry, data);
}

Hooks descriptor_hooks() {
  return {VKDRIFT_CREATED(CreateDescriptorSetLayout, note_set_layout),
          VKDRIFT_DESTROYED(DestroyDescriptorSetLayout, set_layouts),
          VKDRIFT_HOOK(AllocateDescriptorSets, allocate_sets),
          VKDRIFT_NOTED(FreeDescriptorSets, forget_sets),
          VKDRIFT_NOTED(ResetDescriptorPool, forget_descriptor_pool),
          VKDRIFT_NOTED(DestroyDescriptorPool, forget_descriptor_pool),
          VKDRIFT_NOTED(UpdateDescriptorSets, note_updates),
          VKDRIFT_CREATED(CreateDescriptorUpdateTemplateKHR, note_template),
          VKDRIFT_DESTROYED(DestroyDescriptorUpdateTemplateKHR, templates),
          VKDRIFT_NOTED(UpdateDescriptorSetWithTemplateKHR, note_update_by_template)};
}

}  // namespace vkdrift::capture
