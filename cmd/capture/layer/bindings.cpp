// The commands that set what a dispatch runs with.

#include "cmd/capture/layer/device.hpp"

namespace vkdrift::capture {
namespace {

constexpr VkPipelineBindPoint compute = VK_PIPELINE_BIND_POINT_COMPUTE;

void bind_pipeline(Device& device, Recording& state, VkPipelineBindPoint point, VkPipeline handle) {
  if (point == compute) state.pipeline = device.pipelines[handle];
}

void bind_sets(Device& device, Recording& state, VkPipelineBindPoint point,
               VkPipelineLayout /*layout*/, std::uint32_t first, std::uint32_t count,
               const VkDescriptorSet* sets, std::uint32_t offset_count,
               const std::uint32_t* offsets) {
  std::span rest(offsets, offset_count);
  for (std::uint32_t i = 0; point == compute && i < count; ++i) {
    const auto set = device.sets[sets[i]];
    const auto own =
        rest.first(std::min(set && set->layout ? set->layout->dynamic_count : 0, rest.size()));
    state.sets[first + i] = {set, {own.begin(), own.end()}};
    rest = rest.subspan(own.size());
  }
}

void push_constants(Device& /*device*/, Recording& state, VkPipelineLayout /*layout*/,
                    VkShaderStageFlags stages, std::uint32_t offset, std::uint32_t size,
                    const void* values) {
  if ((stages & VK_SHADER_STAGE_COMPUTE_BIT) == 0) return;
  state.push_constants.resize(std::max<std::size_t>(state.push_constants.size(), offset + size));
  std::copy_n(static_cast<const std::uint8_t*>(values), size, &state.push_constants[offset]);
}

/// What was pushed earlier stays. Stale entries do no harm, since only those in use are read.
DescriptorSet& pushed_set(const Device& device, Recording& state, VkPipelineLayout handle,
                          std::uint32_t number) {
  std::shared_ptr<DescriptorSet>& set = state.sets[number].set;
  if (!set || !set->is_pushed)
    set = std::make_shared<DescriptorSet>(DescriptorSet{.is_pushed = true});
  const auto layout = device.pipeline_layouts[handle];
  set->layout = layout && number < layout->sets.size() ? layout->sets[number] : nullptr;
  return *set;
}

void push_descriptors(Device& device, Recording& state, VkPipelineBindPoint point,
                      VkPipelineLayout layout, std::uint32_t number, std::uint32_t count,
                      const VkWriteDescriptorSet* writes) {
  for (std::uint32_t i = 0; point == compute && i < count; ++i)
    write_descriptors(device, pushed_set(device, state, layout, number), writes[i]);
}

void push_by_template(Device& device, Recording& state, VkDescriptorUpdateTemplate handle,
                      VkPipelineLayout layout, std::uint32_t number, const void* data) {
  if (const auto by = device.templates[handle]; by && by->bind_point == compute)
    write_descriptors(device, pushed_set(device, state, layout, number), *by, data);
}

constexpr auto set_conditional = [](Device& /*device*/, Recording& state, auto... condition) {
  state.is_conditional = sizeof...(condition) > 0;
};

#ifdef VK_KHR_maintenance6
VkPipelineBindPoint point_of(VkShaderStageFlags stages) {
  return (stages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 ? compute : VK_PIPELINE_BIND_POINT_GRAPHICS;
}

void bind_sets_2(Device& device, Recording& state, const VkBindDescriptorSetsInfoKHR* info) {
  bind_sets(device, state, point_of(info->stageFlags), info->layout, info->firstSet,
            info->descriptorSetCount, info->pDescriptorSets, info->dynamicOffsetCount,
            info->pDynamicOffsets);
}

void push_constants_2(Device& device, Recording& state, const VkPushConstantsInfoKHR* info) {
  push_constants(device, state, info->layout, info->stageFlags, info->offset, info->size,
                 info->pValues);
}

void push_descriptors_2(Device& device, Recording& state, const VkPushDescriptorSetInfoKHR* info) {
  push_descriptors(device, state, point_of(info->stageFlags), info->layout, info->set,
                   info->descriptorWriteCount, info->pDescriptorWrites);
}

void push_by_template_2(Device& device, Recording& state,
                        const VkPushDescriptorSetWithTemplateInfoKHR* info) {
  push_by_template(device, state, info->descriptorUpdateTemplate, info->layout, info->set,
                   info->pData);
}

void bind_shaders(Device& /*device*/, Recording& state, std::uint32_t count,
                  const VkShaderStageFlagBits* stages, const VkShaderEXT* /*shaders*/) {
  if (std::count(stages, stages + count, VK_SHADER_STAGE_COMPUTE_BIT) > 0) state.pipeline = nullptr;
}
#endif

}  // namespace

Hooks binding_hooks() {
  return {
#ifdef VK_KHR_maintenance6
      VKDRIFT_NOTED(CmdBindDescriptorSets2KHR, bind_sets_2),
      VKDRIFT_NOTED(CmdPushConstants2KHR, push_constants_2),
      VKDRIFT_NOTED(CmdPushDescriptorSet2KHR, push_descriptors_2),
      VKDRIFT_NOTED(CmdPushDescriptorSetWithTemplate2KHR, push_by_template_2),
      VKDRIFT_NOTED(CmdBindShadersEXT, bind_shaders),
#endif
      VKDRIFT_NOTED(CmdBindPipeline, bind_pipeline),
      VKDRIFT_NOTED(CmdBindDescriptorSets, bind_sets),
      VKDRIFT_NOTED(CmdPushConstants, push_constants),
      VKDRIFT_NOTED(CmdPushDescriptorSetKHR, push_descriptors),
      VKDRIFT_NOTED(CmdPushDescriptorSetWithTemplateKHR, push_by_template),
      VKDRIFT_NOTED(CmdBeginConditionalRenderingEXT, set_conditional),
      VKDRIFT_NOTED(CmdEndConditionalRenderingEXT, set_conditional)};
}

}  // namespace vkdrift::capture
