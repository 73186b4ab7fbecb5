#include "kernels/shader/reflection.hpp"

#include <fmt/core.h>
#include <spirv_cross/spirv_cross.hpp>

#include <set>

#include "kernels/shader/matrices.hpp"
#include "kernels/shader/rewrite.hpp"

namespace vkdrift {
namespace {

using Type = spirv_cross::SPIRType;

NumberType number_of(const Type& type) {
  const std::size_t size = type.width / 8;
  switch (type.basetype) {
    case Type::Boolean:
      return {NumberKind::boolean, 4};
    case Type::Half:
    case Type::Float:
    case Type::Double:
      return {NumberKind::real, size};
    case Type::SByte:
    case Type::Short:
    case Type::Int:
    case Type::Int64:
      return {NumberKind::signed_integer, size};
    default:
      return {NumberKind::unsigned_integer, size};
  }
}

/// Without its array extents.
std::string type_name(const Type& type) {
  if (type.basetype == Type::Struct) return "struct";
  const NumberType number = number_of(type);
  std::string scalar = glsl_name(number);
  if (type.vecsize == 1) return scalar;
  std::string prefix =
      number.size == 4 && number.kind == NumberKind::real ? "" : scalar.substr(0, 1);
  if (number.size != 4) prefix += std::to_string(type.width);
  if (type.columns > 1) return fmt::format("{}mat{}x{}", prefix, type.columns, type.vecsize);
  return fmt::format("{}vec{}", prefix, type.vecsize);
}

/// Each offset becomes `count` of them, `stride` apart.
std::vector<std::size_t> repeated(const std::vector<std::size_t>& offsets, std::size_t count,
                                  std::size_t stride) {
  std::vector<std::size_t> result;
  for (const std::size_t offset : offsets) {
    for (std::size_t i = 0; i < count; ++i) result.push_back(offset + i * stride);
  }
  return result;
}

/// By spv::ImageFormat.
TexelFormat texel_format(spv::ImageFormat format) {
  static constexpr std::array names{"",          "rgba32f",      "rgba16f",
                                    "r32f",      "rgba8",        "rgba8_snorm",
                                    "rg32f",     "rg16f",        "r11f_g11f_b10f",
                                    "r16f",      "rgba16",       "rgb10_a2",
                                    "rg16",      "rg8",          "r16",
                                    "r8",        "rgba16_snorm", "rg16_snorm",
                                    "rg8_snorm", "r16_snorm",    "r8_snorm",
                                    "rgba32i",   "rgba16i",      "rgba8i",
                                    "r32i",      "rg32i",        "rg16i",
                                    "rg8i",      "r16i",         "r8i",
                                    "rgba32ui",  "rgba16ui",     "rgba8ui",
                                    "r32ui",     "rgb10_a2ui",   "rg32ui",
                                    "rg16ui",    "rg8ui",        "r16ui",
                                    "r8ui",      "r64ui",        "r64i"};
  const std::string name = names.at(format);
  const std::size_t channels = name.find_first_not_of("rgba");
  return {channels, name.substr(channels)};
}

/// Some engines declare one buffer several times, with different element types.
void add_alias(Resource& kept, const Resource& alias) {
  kept.readable |= alias.readable;
  kept.writable |= alias.writable;
  kept.least_size = std::min(kept.least_size, alias.least_size);
  kept.count = std::min(kept.count, alias.count) == 0 ? 0 : std::max(kept.count, alias.count);
  append(kept.scalars, alias.scalars);
  if (alias.stride >= kept.stride) return;
  kept.stride = alias.stride;
  kept.header = alias.header;
}

/// A subclass, because the public interface does not list shared variables.
class Reflector : public spirv_cross::Compiler {
 public:
  using Compiler::Compiler;

  /// Sets the constants, so that all that is asked afterwards sees them.
  std::vector<SpecConstant> specialise(const std::map<std::string, double>& values,
                                       const Declarations& module,
                                       std::vector<std::string>& ignored) {
    std::vector<SpecConstant> constants;
    const auto declared = get_specialization_constants();
    std::map<std::string, std::uint32_t> ids;
    for (const auto& one : declared) {
      ids[std::to_string(one.constant_id)] = one.constant_id;
      for (auto [name, end] = module.names.equal_range(one.id); name != end; ++name)
        ids[name->second] = one.constant_id;
    }
    std::map<std::uint32_t, double> by_id;
    for (const auto& [key, value] : values) {
      if (ids.contains(key)) {
        by_id[ids[key]] = value;
      } else if (!key.empty() && key.find_first_not_of("0123456789") == std::string::npos) {
        ignored.push_back(key);
      } else {
        throw ShaderError(fmt::format("the shader has no specialisation constant '{}'", key));
      }
    }
    std::set<std::uint32_t> seen;
    for (const auto& one : declared) {
      auto& constant = get_constant(one.id);
      SpecConstant entry{
          .id = one.constant_id,
          .name = get_name(one.id).empty() ? std::to_string(one.constant_id) : get_name(one.id),
          .number = number_of(get_type(constant.constant_type))};
      if (const auto given = by_id.find(entry.id); given != by_id.end()) {
        const auto bits = encode_number(given->second, entry.number);
        if (!bits) {
          throw ShaderError(fmt::format("specialisation constant '{}' is {} and cannot hold {}",
                                        entry.name, glsl_name(entry.number), given->second));
        }
        constant.m.c[0].r[0].u64 = *bits;
      }
      entry.bits = entry.number.size == 8 ? constant.scalar_u64() : constant.scalar();
      // A workgroup size and a named constant may share an id.
      if (seen.insert(entry.id).second) constants.push_back(entry);
    }
    return constants;
  }

  void add_resources(ShaderInterface& interface) const {
    const auto all = get_shader_resources();
    for (const auto& one : all.acceleration_structures) refuse(one, "an acceleration structure");
    std::map<std::pair<std::uint32_t, std::uint32_t>, Resource> by_place;
    const auto add = [&](const Resource& resource) {
      const auto [kept, is_new] = by_place.try_emplace({resource.set, resource.number}, resource);
      if (!is_new) add_alias(kept->second, resource);
    };
    for (const auto& one : all.storage_buffers) add(buffer_of(one));
    for (const auto& one : all.sampled_images) add(image_of(one, ResourceKind::sampled_image));
    for (const auto& one : all.separate_images) add(image_of(one, ResourceKind::texture));
    for (const auto& one : all.storage_images) add(image_of(one, ResourceKind::storage_image));
    interface.resources = transformed(by_place, [](const auto& entry) { return entry.second; });
    for (const auto& one : all.separate_samplers) {
      Resource& sampler =
          interface.samplers.emplace_back(placed(one, {.kind = ResourceKind::sampler}));
      sampler.count = std::max(sampler.count, 1U);
    }
    for (const auto& one : all.push_constant_buffers)
      interface.push_constants = block_of(one, "push_constants.*");
    for (const auto& one : all.uniform_buffers) {
      ArgumentBlock block = block_of(one, "uniforms.*");
      // An array of them can only be tensors.
      if (block.as_tensor.count != 1) interface.resources.push_back(block.as_tensor);
      if (block.as_tensor.count == 1) interface.uniform_blocks.push_back(std::move(block));
    }
    std::ranges::sort(interface.resources, {},
                      [](const Resource& one) { return std::pair(one.set, one.number); });
  }

  [[nodiscard]] std::array<std::size_t, 3> workgroup_size() const {
    std::array<spirv_cross::SpecializationConstant, 3> constants{};
    get_work_group_size_specialization_constants(constants[0], constants[1], constants[2]);
    std::array<std::size_t, 3> size{};
    for (std::uint32_t axis = 0; axis < 3; ++axis) {
      size[axis] = constants[axis].id != 0U
                       ? evaluate_constant_u32(constants[axis].id)
                       : get_execution_mode_argument(spv::ExecutionModeLocalSize, axis);
      if (size[axis] == 0)
        throw ShaderError("its workgroup size is 0; set the constant that gives it");
    }
    return size;
  }

  void add_shared_memory(ShaderInterface& interface) const {
    ir.for_each_typed_id<spirv_cross::SPIRVariable>([&](std::uint32_t id, const auto& variable) {
      if (variable.storage != spv::StorageClassWorkgroup) return;
      interface.shared_bytes += unpadded_size(get_variable_data_type(variable));
      interface.shared_variables.push_back(id);
      add_array_lengths(get_variable_data_type_id(variable), interface.array_lengths);
    });
  }

 private:
  [[noreturn]] void refuse(const spirv_cross::Resource& one, std::string_view what) const {
    throw ShaderError(fmt::format("binding {} ('{}') is {}, which vkdrift cannot supply",
                                  get_decoration(one.id, spv::DecorationBinding), one.name, what));
  }

  [[nodiscard]] Resource placed(const spirv_cross::Resource& one, Resource resource) const {
    const Type& type = get_type(one.type_id);
    resource.set = get_decoration(one.id, spv::DecorationDescriptorSet);
    resource.number = get_decoration(one.id, spv::DecorationBinding);
    resource.name = one.name;
    resource.count = type.array.empty() ? 1 : extent_of(type, 0);
    if (resource.count > 1024 || resource.set > 1024)
      refuse(one, "beyond the limit of 1024 sets, and as many descriptors in an array");
    return resource;
  }

  [[nodiscard]] Resource holding(const Type& element, const spirv_cross::Bitset& flags) const {
    return {
        .element = type_name(element),
        .scalars = {element.basetype == Type::Struct ? "struct" : glsl_name(number_of(element))},
        .readable = !flags.get(spv::DecorationNonReadable),
        .writable = !flags.get(spv::DecorationNonWritable)};
  }

  [[nodiscard]] Resource contents_of(const Type& block, const spirv_cross::Bitset& flags) const {
    if (block.member_types.empty()) return holding(block, flags);
    const Type& last = get_type(block.member_types.back());
    Resource buffer = holding(last, flags);
    buffer.least_size = get_declared_struct_size(block);
    if (last.array.empty()) return buffer;
    buffer.stride = type_struct_member_array_stride(block, block.member_types.size() - 1);
    buffer.header = type_struct_member_offset(block, block.member_types.size() - 1);
    return buffer;
  }

  [[nodiscard]] Resource buffer_of(const spirv_cross::Resource& one) const {
    return placed(one, contents_of(get_type(one.base_type_id), get_buffer_block_flags(one.id)));
  }

  [[nodiscard]] Resource image_of(const spirv_cross::Resource& one, ResourceKind kind) const {
    const auto& type = get_type(one.base_type_id).image;
    if (type.ms || (type.dim > spv::Dim3D && type.dim != spv::DimBuffer))
      refuse(one, "a cube map or a multisampled image");
    Resource image = placed(one, holding(get_type(type.type), get_decoration_bitset(one.id)));
    image.writable &= kind == ResourceKind::storage_image;
    image.kind = kind;
    image.image = static_cast<ImageKind>(type.dim + (type.arrayed ? 4 : 0));
    if (type.dim == spv::DimBuffer) {
      image.image = ImageKind::texel_buffer;
      image.kind = kind == ResourceKind::storage_image ? ResourceKind::storage_texels
                                                       : ResourceKind::uniform_texels;
    }
    if (type.format == spv::ImageFormatUnknown) return image;
    image.format = texel_format(type.format);
    if (!image.format->vulkan_format()) refuse(one, "an image of " + image.format->name());
    return image;
  }

  [[nodiscard]] ArgumentBlock block_of(const spirv_cross::Resource& one,
                                       std::string wildcard) const {
    const Type& type = get_type(one.base_type_id);
    Resource tensor = placed(one, contents_of(type, {}));
    tensor.kind = ResourceKind::uniform;
    tensor.writable = false;
    tensor.least_size = 0;
    const std::string number = std::to_string(tensor.number);
    const bool is_unnamed =
        get_name(type.self).empty() && get_name(one.id).empty() && wildcard == "uniforms.*";
    ArgumentBlock block{.set = tensor.set,
                        .number = tensor.number,
                        .name = is_unnamed ? number : one.name,
                        .other_names = {get_name(one.id), get_name(type.self)},
                        .wildcard = std::move(wildcard),
                        .size = round_up(get_declared_struct_size(type), 4),
                        .as_tensor = tensor};
    if (block.wildcard == "uniforms.*") block.other_names.push_back(number);
    std::erase(block.other_names, "");
    add_members(type, "", "", {0}, block.members);
    // Tint and Naga wrap a block's struct in another.
    for (Member& member : block.members) {
      if (type.member_types.size() == 1)
        member.unwrapped = member.name.substr(member.name.find('.') + 1);
    }
    return block;
  }

  [[nodiscard]] std::size_t extent_of(const Type& type, std::size_t axis) const {
    return type.array_size_literal[axis] ? type.array[axis]
                                         : evaluate_constant_u32(type.array[axis]);
  }

  void add_array_lengths(std::uint32_t id, std::map<std::uint32_t, std::size_t>& lengths) const {
    for (; !get_type(id).array.empty(); id = get_type(id).parent_type)
      lengths[id] = extent_of(get_type(id), get_type(id).array.size() - 1);
    for (const auto member : get_type(id).member_types) add_array_lengths(member, lengths);
  }

  [[nodiscard]] std::size_t unpadded_size(const Type& type) const {
    std::size_t size = std::size_t{type.width} / 8 * type.vecsize * type.columns;
    for (const auto member : type.member_types) size += unpadded_size(get_type(member));
    for (std::size_t axis = 0; axis < type.array.size(); ++axis) size *= extent_of(type, axis);
    return size;
  }

  /// `starts` has the offset of each instance of the struct.
  void add_members(const Type& parent, const std::string& prefix, const std::string& outer,
                   const std::vector<std::size_t>& starts, std::vector<Member>& members) const {
    for (std::uint32_t i = 0; i < parent.member_types.size(); ++i) {
      const std::string& own = get_member_name(parent.self, i);
      const std::string name = prefix + (own.empty() ? std::to_string(i) : own);
      const std::string position = outer + std::to_string(i);
      std::vector<std::size_t> offsets = starts;
      for (std::size_t& offset : offsets) offset += type_struct_member_offset(parent, i);
      std::string extents;
      spirv_cross::TypeID id = parent.member_types[i];
      for (; !get_type(id).array.empty(); id = get_type(id).parent_type) {
        const std::size_t extent = extent_of(get_type(id), get_type(id).array.size() - 1);
        if (offsets.size() * extent > 1U << 20U)
          throw ShaderError(fmt::format("'{}' is above the limit of 2^20 numbers", name));
        offsets = repeated(offsets, extent, get_decoration(id, spv::DecorationArrayStride));
        extents += fmt::format("[{}]", extent);
      }
      const Type& type = get_type(id);
      if (type.pointer) {
        const Type& block = get_type(type.parent_type);
        members.push_back({.name = name,
                           .type = "an address" + extents,
                           .number = {NumberKind::unsigned_integer, 8},
                           .offsets = offsets,
                           .target = contents_of(block, ir.get_buffer_block_type_flags(block)),
                           .position = position});
        continue;
      }
      if (type.basetype == Type::Struct) {
        add_members(type, name + ".", position + ".", offsets, members);
        continue;
      }
      std::array<std::size_t, 2> steps{
          type.columns > 1 ? type_struct_member_matrix_stride(parent, i) : 0, type.width / 8};
      if (type.columns > 1 && has_member_decoration(parent.self, i, spv::DecorationRowMajor))
        std::swap(steps[0], steps[1]);
      members.push_back(
          {.name = name,
           .type = type_name(type) + extents,
           .number = number_of(type),
           .offsets = repeated(repeated(offsets, type.columns, steps[0]), type.vecsize, steps[1]),
           .position = position});
    }
  }
};

}  // namespace

std::vector<SpecConstant> spec_constants_in(const Spirv& spirv, const std::string& entry_point) {
  const Declarations module = declarations_of(spirv, entry_point);
  std::vector<std::string> ignored;
  return Reflector(module.spirv).specialise({}, module, ignored);
}

ShaderInterface reflect(const Spirv& spirv, const std::map<std::string, double>& specialisation,
                        const std::string& entry_point) try {
  const Declarations module = declarations_of(spirv, entry_point);
  Reflector reflector(module.spirv);
  ShaderInterface result{.entry_point = module.entry_point,
                         .has_atomics = statistics_of(spirv).atomics > 0,
                         .has_matrices = has_cooperative_matrices(spirv),
                         .features = features_needed_by(spirv)};
  result.spec_constants = reflector.specialise(specialisation, module, result.ignored_constants);
  // SPIRV-Cross works out few expressions of constants, and not gl_WorkGroupSize.x.
  const Reflector sized(result.spec_constants.empty()
                            ? module.spirv
                            : frozen(with_defaults(module.spirv, result.spec_constants)));
  result.workgroup_size = reflector.workgroup_size();
  sized.add_shared_memory(result);
  sized.add_resources(result);
  return result;
} catch (const spirv_cross::CompilerError& error) {
  throw ShaderError(fmt::format("SPIRV-Cross cannot reflect it: {}", error.what()));
}

}  // namespace vkdrift
