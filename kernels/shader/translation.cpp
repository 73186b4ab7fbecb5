#include "kernels/shader/translation.hpp"

#include <algorithm>
#include <spirv_cross/spirv_glsl.hpp>
#include <spirv_cross/spirv_hlsl.hpp>
#include <spirv_cross/spirv_msl.hpp>
#include "kernels/shader/matrices.hpp"
#include "kernels/shader/rewrite.hpp"
#include "kernels/tensor/shape.hpp"

namespace vkdrift {

namespace {

/// The constructs at which SPIRV-Cross stops, or for which it writes source that no compiler takes.
std::vector<std::string> known_obstacles(const Spirv& spirv, Target target) {
  if (target == Target::spirv) return {};
  if (has_cooperative_matrices(spirv)) return {"cooperative matrices"};
  spirv_cross::Compiler module(spirv);
  module.update_active_builtins();
  const auto declares = [&](spv::Capability capability) {
    return contains(module.get_declared_capabilities(), capability);
  };
  std::vector<std::string> found;
  const auto check = [&](bool is_used, const char* construct,
                         std::initializer_list<Target> targets) {
    if (is_used && contains(targets, target)) found.emplace_back(construct);
  };
  check(declares(spv::CapabilityGroupNonUniformArithmetic), "subgroup arithmetic",
        {Target::glsl, Target::essl});
  check(module.has_active_builtin(spv::BuiltInSubgroupId, spv::StorageClassInput), "gl_SubgroupID",
        {Target::hlsl});
  check(declares(spv::CapabilityAtomicFloat32AddEXT), "atomicAdd on floats",
        {Target::glsl, Target::essl, Target::msl, Target::hlsl});
  check(declares(spv::CapabilityStorageBuffer16BitAccess), "16-bit values in buffers",
        {Target::essl});
  check(declares(spv::CapabilityDotProductKHR), "integer dot products",
        {Target::glsl, Target::essl, Target::msl, Target::hlsl});
  check(declares(spv::CapabilityFloat16), "float16_t arithmetic", {Target::essl});
  check(declares(spv::CapabilityStorageBuffer8BitAccess), "8-bit values in buffers",
        {Target::essl, Target::hlsl});
  return found;
}

std::string to_glsl(const Spirv& spirv, bool embedded) {
  spirv_cross::CompilerGLSL compiler(spirv);
  auto options = compiler.get_common_options();
  options.es = embedded;
  options.version = embedded ? 320 : 450;
  compiler.set_common_options(options);
  return compiler.compile();
}

std::string to_msl(const Spirv& spirv) {
  spirv_cross::CompilerMSL compiler(spirv);
  auto options = compiler.get_msl_options();
  options.set_msl_version(3, 0);
  compiler.set_msl_options(options);
  return compiler.compile();
}

/// Push constants become a constant buffer, where each element of an array starts a 16-byte row.
void spread_arrays(spirv_cross::Compiler& compiler, spirv_cross::TypeID block_id) {
  constexpr std::uint32_t row = 16;
  const spirv_cross::SPIRType& block = compiler.get_type(block_id);
  std::uint32_t shift = 0;
  std::vector<spirv_cross::TypeID> tight_arrays;
  for (std::uint32_t i = 0; i < block.member_types.size(); ++i) {
    const std::uint32_t old_offset = compiler.type_struct_member_offset(block, i);
    std::uint32_t offset = old_offset + shift;
    const spirv_cross::SPIRType& type = compiler.get_type(block.member_types[i]);
    if (type.array.size() == 1 && compiler.type_struct_member_array_stride(block, i) < row) {
      offset = round_up(offset, row);
      shift = round_up(offset + row * type.array.front() - old_offset, row);
      tight_arrays.push_back(block.member_types[i]);
    }
    compiler.set_member_decoration(block_id, i, spv::DecorationOffset, offset);
  }
  for (const auto array : tight_arrays)
    compiler.set_decoration(array, spv::DecorationArrayStride, row);
}

std::string to_hlsl(const Spirv& spirv) {
  spirv_cross::CompilerHLSL compiler(spirv);
  for (const auto& block : compiler.get_shader_resources().push_constant_buffers)
    spread_arrays(compiler, block.base_type_id);
  auto options = compiler.get_hlsl_options();
  options.shader_model = 62;
  options.enable_16bit_types = true;
  compiler.set_hlsl_options(options);
  // HLSL has no gl_NumWorkGroups, so it becomes a constant buffer.
  compiler.remap_num_workgroups_builtin();
  return compiler.compile();
}

std::string source_of(const Spirv& spirv, Target target) {
  if (target == Target::msl) return to_msl(spirv);
  if (target == Target::hlsl) return to_hlsl(spirv);
  if (target == Target::spirv) return disassemble(spirv);
  return to_glsl(spirv, target == Target::essl);
}

}  // namespace

Translation translate(const Spirv& spirv, Target target) {
  Translation translation;
  try {
    translation.obstacles = known_obstacles(spirv, target);
    if (translation.obstacles.empty()) translation.source = source_of(spirv, target);
  } catch (const ShaderError& error) {
    translation.obstacles.emplace_back(error.what());
  } catch (const spirv_cross::CompilerError& error) {
    translation.obstacles.push_back(std::string("a construct, of which SPIRV-Cross says: ") +
                                    error.what());
  }
  return translation;
}

}  // namespace vkdrift
