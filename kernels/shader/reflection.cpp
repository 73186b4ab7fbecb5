#include "kernels/shader/reflection.hpp"

#include <algorithm>
#include <map>
#include <spirv_cross/spirv_cross.hpp>

namespace vkdrift {
namespace {

const std::map<spv::Capability, std::string>& feature_of_capability() {
  static const std::map<spv::Capability, std::string> features{
      {spv::CapabilityStorageBuffer16BitAccess, "storageBuffer16BitAccess"},
      {spv::CapabilityStorageBuffer8BitAccess, "storageBuffer8BitAccess"},
      {spv::CapabilityFloat16, "shaderFloat16"},
      {spv::CapabilityAtomicFloat32AddEXT, "shaderBufferFloat32AtomicAdd"},
      {spv::CapabilityGroupNonUniformArithmetic, "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"}};
  return features;
}

/// A subclass, because the public interface does not list shared variables.
class Reflector : public spirv_cross::Compiler {
 public:
  using Compiler::Compiler;

  [[nodiscard]] std::vector<StorageBinding> bindings() const {
    std::vector<StorageBinding> result;
    for (const auto& buffer : get_shader_resources().storage_buffers) {
      const auto flags = get_buffer_block_flags(buffer.id);
      result.push_back({.number = get_decoration(buffer.id, spv::DecorationBinding),
                        .name = buffer.name,
                        .readable = !flags.get(spv::DecorationNonReadable),
                        .writable = !flags.get(spv::DecorationNonWritable)});
    }
    std::sort(result.begin(), result.end(),
              [](const auto& a, const auto& b) { return a.number < b.number; });
    return result;
  }

  [[nodiscard]] std::vector<PushMember> push_members() const {
    std::vector<PushMember> result;
    for (const auto& block : get_shader_resources().push_constant_buffers) {
      const auto& type = get_type(block.base_type_id);
      for (std::uint32_t i = 0; i < type.member_types.size(); ++i) {
        result.push_back(
            {.name = get_member_name(block.base_type_id, i),
             .is_float = get_type(type.member_types[i]).basetype == spirv_cross::SPIRType::Float,
             .offset = type_struct_member_offset(type, i),
             .size = get_declared_struct_member_size(type, i)});
      }
    }
    return result;
  }

  [[nodiscard]] std::size_t shared_bytes() const {
    std::size_t bytes = 0;
    ir.for_each_typed_id<spirv_cross::SPIRVariable>([&](std::uint32_t, const auto& variable) {
      if (variable.storage == spv::StorageClassWorkgroup) {
        bytes += unpadded_size(get_variable_data_type(variable));
      }
    });
    return bytes;
  }

 private:
  [[nodiscard]] std::size_t unpadded_size(const spirv_cross::SPIRType& type) const {
    std::size_t size = std::size_t{type.width} / 8 * type.vecsize * type.columns;
    for (const auto member : type.member_types) size += unpadded_size(get_type(member));
    for (std::size_t i = 0; i < type.array.size(); ++i) {
      size *= type.array_size_literal[i] ? type.array[i] : evaluate_constant_u32(type.array[i]);
    }
    return size;
  }
};

}  // namespace

ShaderInterface reflect(const Spirv& spirv) {
  const Reflector reflector(spirv);
  ShaderInterface result{.bindings = reflector.bindings(),
                         .push_members = reflector.push_members(),
                         .shared_bytes = reflector.shared_bytes()};
  for (const PushMember& member : result.push_members) {
    result.push_size = std::max(result.push_size, member.offset + member.size);
  }
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    result.workgroup_size[axis] =
        reflector.get_execution_mode_argument(spv::ExecutionModeLocalSize, axis);
  }
  for (const spv::Capability capability : reflector.get_declared_capabilities()) {
    const auto found = feature_of_capability().find(capability);
    if (found != feature_of_capability().end()) result.features.push_back(found->second);
  }
  return result;
}

}  // namespace vkdrift
