// Shader modules, pipelines, their layouts and their names.

#include <cstring>

#include "cmd/capture/layer/device.hpp"

namespace vkdrift::capture {
namespace {

Module module_from(const VkShaderModuleCreateInfo& info) {
  const std::span words(info.pCode, info.codeSize / sizeof(*info.pCode));
  return {{words.begin(), words.end()}};
}

void note_module(Device& device, const VkShaderModuleCreateInfo& info, VkShaderModule handle) {
  device.modules.add(handle, module_from(info));
}

void note_pipeline_layout(Device& device, const VkPipelineLayoutCreateInfo& info,
                          VkPipelineLayout handle) {
  PipelineLayout layout;
  for (VkDescriptorSetLayout set : std::span(info.pSetLayouts, info.setLayoutCount))
    layout.sets.push_back(device.set_layouts[set]);
  for (const auto& range : std::span(info.pPushConstantRanges, info.pushConstantRangeCount)) {
    if ((range.stageFlags & VK_SHADER_STAGE_COMPUTE_BIT) != 0)
      layout.push_size = range.offset + range.size;
  }
  device.pipeline_layouts.add(handle, layout);
}

Robustness robustness_in(const void* chain, Robustness inherited) {
  const auto* own = find_in_chain<VkPipelineRobustnessCreateInfoEXT>(
      chain, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT);
  // By VkPipelineRobustnessBufferBehavior.
  const std::array all{inherited, Robustness::none, Robustness::any_value, Robustness::zeros};
  return own != nullptr && own->storageBuffers < all.size() ? all[own->storageBuffers] : inherited;
}

Pipeline pipeline_from(const Device& device, const VkComputePipelineCreateInfo& info) {
  const VkPipelineShaderStageCreateInfo& stage = info.stage;
  Pipeline pipeline{.module = device.modules[stage.module], .start = device.start};
  if (const auto* inline_module = find_in_chain<VkShaderModuleCreateInfo>(
          stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO))
    pipeline.module = std::make_shared<Module>(module_from(*inline_module));
  if (const auto layout = device.pipeline_layouts[info.layout])
    pipeline.push_size = layout->push_size;

  Record& start = pipeline.start;
  start.entry_point = stage.pName;
  start.robustness = robustness_in(stage.pNext, robustness_in(info.pNext, start.robustness));
  if (pipeline.module) start.name = pipeline.module->name;
  if (const auto* subgroups = find_in_chain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
          stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO))
    start.subgroup_size = subgroups->requiredSubgroupSize;
  if (const VkSpecializationInfo* constants = stage.pSpecializationInfo) {
    for (const auto& entry : std::span(constants->pMapEntries, constants->mapEntryCount))
      std::memcpy(&start.spec_constants[entry.constantID],
                  static_cast<const char*>(constants->pData) + entry.offset,
                  std::min(entry.size, sizeof(std::uint64_t)));
  }
  return pipeline;
}

VkResult create_pipelines(VkDevice handle, VkPipelineCache cache, std::uint32_t count,
                          const VkComputePipelineCreateInfo* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  Device& device = device_of(handle);
  const VkResult result =
      device.next.CreateComputePipelines(handle, cache, count, infos, allocator, pipelines);
  const auto lock = lock_layer();
  for (std::uint32_t i = 0; i < count; ++i) {
    if (pipelines[i] != VK_NULL_HANDLE)
      device.pipelines.add(pipelines[i], pipeline_from(device, infos[i]));
  }
  return result;
}

VkResult set_name(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
  const Device& device = device_of(handle);
  const std::string name = info->pObjectName != nullptr ? info->pObjectName : "";
  const auto lock = lock_layer();
  if (const auto pipeline = device.pipelines[std::bit_cast<VkPipeline>(info->objectHandle)];
      pipeline && info->objectType == VK_OBJECT_TYPE_PIPELINE)
    pipeline->start.name = name;
  if (const auto module = device.modules[std::bit_cast<VkShaderModule>(info->objectHandle)];
      module && info->objectType == VK_OBJECT_TYPE_SHADER_MODULE)
    module->name = name;
  const auto next = device.next.SetDebugUtilsObjectNameEXT;
  return next != nullptr ? next(handle, info) : VK_SUCCESS;
}

}  // namespace

Hooks pipeline_hooks() {
  return {VKDRIFT_CREATED(CreateShaderModule, note_module),
          VKDRIFT_DESTROYED(DestroyShaderModule, modules),
          VKDRIFT_CREATED(CreatePipelineLayout, note_pipeline_layout),
          VKDRIFT_DESTROYED(DestroyPipelineLayout, pipeline_layouts),
          VKDRIFT_HOOK(CreateComputePipelines, create_pipelines),
          VKDRIFT_DESTROYED(DestroyPipeline, pipelines),
          VKDRIFT_HOOK(SetDebugUtilsObjectNameEXT, set_name)};
}

}  // namespace vkdrift::capture
