#include "kernels/shader/reflection.hpp"

#include <fmt/core.h>
#include "kernels/shader/instructions.hpp"

namespace vkdrift {

namespace {

/// Empty for those that every device has.
const std::map<std::uint32_t, std::string>& feature_of_capability() {
  static const std::map<std::uint32_t, std::string> features{
      {spv::CapabilityMatrix, ""},
      {spv::CapabilityShader, ""},
      {spv::CapabilityImageQuery, ""},
      {spv::CapabilityStorageImageExtendedFormats, ""},
      {spv::CapabilityGroupNonUniform, ""},
      {spv::CapabilityFloat16, "shaderFloat16"},
      {spv::CapabilityFloat64, "shaderFloat64"},
      {spv::CapabilityInt8, "shaderInt8"},
      {spv::CapabilityInt16, "shaderInt16"},
      {spv::CapabilityInt64, "shaderInt64"},
      {spv::CapabilityStorageImageReadWithoutFormat, "shaderStorageImageReadWithoutFormat"},
      {spv::CapabilityStorageImageWriteWithoutFormat, "shaderStorageImageWriteWithoutFormat"},
      {spv::CapabilityStorageBuffer16BitAccess, "storageBuffer16BitAccess"},
      {spv::CapabilityUniformAndStorageBuffer16BitAccess, "uniformAndStorageBuffer16BitAccess"},
      {spv::CapabilityStoragePushConstant16, "storagePushConstant16"},
      {spv::CapabilityStorageBuffer8BitAccess, "storageBuffer8BitAccess"},
      {spv::CapabilityUniformAndStorageBuffer8BitAccess, "uniformAndStorageBuffer8BitAccess"},
      {spv::CapabilityStoragePushConstant8, "storagePushConstant8"},
      {spv::CapabilityAtomicFloat32AddEXT, "shaderBufferFloat32AtomicAdd"},
      {spv::CapabilityCooperativeMatrixNV, "cooperativeMatrix"},
      {spv::CapabilityVulkanMemoryModel, "vulkanMemoryModel"},
      {spv::CapabilityVulkanMemoryModelDeviceScope, "vulkanMemoryModelDeviceScope"},
      {spv::CapabilityVariablePointersStorageBuffer, "variablePointersStorageBuffer"},
      {spv::CapabilityVariablePointers, "variablePointers"},
      {spv::CapabilityGroupNonUniformVote, "VK_SUBGROUP_FEATURE_VOTE_BIT"},
      {spv::CapabilityGroupNonUniformArithmetic, "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"},
      {spv::CapabilityGroupNonUniformBallot, "VK_SUBGROUP_FEATURE_BALLOT_BIT"},
      {spv::CapabilityGroupNonUniformShuffle, "VK_SUBGROUP_FEATURE_SHUFFLE_BIT"},
      {spv::CapabilityGroupNonUniformShuffleRelative, "VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT"},
      {spv::CapabilityGroupNonUniformClustered, "VK_SUBGROUP_FEATURE_CLUSTERED_BIT"},
      {spv::CapabilityGroupNonUniformQuad, "VK_SUBGROUP_FEATURE_QUAD_BIT"}};
  return features;
}

}  // namespace

std::vector<std::string> features_needed_by(const Spirv& spirv) {
  std::vector<std::string> features;
  const int version = spirv_minor_version(spirv);
  if (version > 3) features.emplace_back(version > 5 ? "Vulkan 1.3" : "Vulkan 1.2");
  for_each_instruction(spirv, [&](spv::Op op, Instruction words) {
    if (op != spv::OpCapability) return;
    const auto found = feature_of_capability().find(words[1]);
    if (found == feature_of_capability().end()) {
      features.push_back(
          fmt::format("SPIR-V capability {}, or vkdrift cannot enable it", words[1]));
    } else if (!found->second.empty()) {
      features.push_back(found->second);
    }
  });
  return features;
}

}  // namespace vkdrift
