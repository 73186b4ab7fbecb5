#include "kernels/shader/reflection.hpp"

#include <fmt/core.h>
#include <spirv_cross/spirv_cross.hpp>

#include <set>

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

/// A subclass, because the public interface does not list shared variables.
class Reflector : public spirv_cross::Compiler {
 public:
  using Compiler::Compiler;

  /// Sets the constants, so that all that is asked afterwards sees them.
  std::vector<SpecConstant> specialise(const std::map<std::string, double>& values) {
    std::vector<SpecConstant> constants;
    std::map<std::uint32_t, double> by_id;
    const auto declared = get_specialization_constants();
    for (const auto& [key, value] : values) {
      const auto* const found = std::ranges::find_if(declared, [&, &name = key](auto one) {
        return get_name(one.id) == name || std::to_string(one.constant_id) == name;
      });
      if (found == declared.end()) {
        throw ShaderError(fmt::format("the shader has no specialisation constant '{}'", key));
      }
      by_id[found->constant_id] = value;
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

  [[nodiscard]] std::string entry_point() const {
    const auto entries = get_entry_points_and_stages();
    if (entries.size() != 1 || entries[0].execution_model != spv::ExecutionModelGLCompute) {
      throw ShaderError("it must have one entry point, a compute shader; compile that one alone");
    }
    return entries[0].name;
  }

  [[nodiscard]] std::vector<Resource> resources() const {
    const auto all = get_shader_resources();
    for (const auto* others :
         {&all.separate_images, &all.separate_samplers, &all.acceleration_structures}) {
      if (!others->empty())
        refuse(others->front(), "a separate texture or sampler, or a texel buffer");
    }
    std::map<std::pair<std::uint32_t, std::uint32_t>, Resource> by_place;
    const auto add = [&](const Resource& resource) {
      // Some engines declare one buffer several times, with different element types.
      Resource& kept =
          by_place.try_emplace({resource.set, resource.number}, resource).first->second;
      kept.readable |= resource.readable;
      kept.writable |= resource.writable;
      kept.stride = std::min(kept.stride, resource.stride);
    };
    for (const auto& one : all.storage_buffers) add(buffer_of(one));
    for (const auto& one : all.sampled_images) add(image_of(one, ResourceKind::sampled_image));
    for (const auto& one : all.storage_images) add(image_of(one, ResourceKind::storage_image));
    return transformed(by_place, [](const auto& entry) { return entry.second; });
  }

  [[nodiscard]] ArgumentBlock block_of(const spirv_cross::Resource& resource) const {
    const Type& type = get_type(resource.base_type_id);
    ArgumentBlock block{.set = get_decoration(resource.id, spv::DecorationDescriptorSet),
                        .number = get_decoration(resource.id, spv::DecorationBinding),
                        .name = resource.name,
                        .size = round_up(get_declared_struct_size(type), 4)};
    add_members(type, "", {0}, block.members);
    return block;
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
  [[noreturn]] void refuse(const spirv_cross::Resource& one, std::string_view what) const {
    throw ShaderError(fmt::format(
        "binding {} ('{}') is {}, which vkdrift cannot supply; use a buffer or a 2D image",
        get_decoration(one.id, spv::DecorationBinding), one.name, what));
  }

  [[nodiscard]] Resource resource_of(const spirv_cross::Resource& one, const Type& element,
                                     const spirv_cross::Bitset& flags) const {
    if (!get_type(one.type_id).array.empty()) refuse(one, "an array of descriptors");
    return {.set = get_decoration(one.id, spv::DecorationDescriptorSet),
            .number = get_decoration(one.id, spv::DecorationBinding),
            .name = one.name,
            .element = type_name(element),
            .scalar = element.basetype == Type::Struct ? "struct" : glsl_name(number_of(element)),
            .readable = !flags.get(spv::DecorationNonReadable),
            .writable = !flags.get(spv::DecorationNonWritable)};
  }

  [[nodiscard]] Resource buffer_of(const spirv_cross::Resource& one) const {
    const Type& block = get_type(one.base_type_id);
    const Type& last = get_type(block.member_types.back());
    Resource buffer = resource_of(one, last, get_buffer_block_flags(one.id));
    buffer.least_size = get_declared_struct_size(block);
    if (!last.array.empty())
      buffer.stride = type_struct_member_array_stride(block, block.member_types.size() - 1);
    return buffer;
  }

  [[nodiscard]] Resource image_of(const spirv_cross::Resource& one, ResourceKind kind) const {
    const auto& type = get_type(one.base_type_id).image;
    if (type.dim != spv::Dim2D || type.arrayed || type.ms)
      refuse(one, "an image that is not plain 2D");
    Resource image = resource_of(one, get_type(type.type), get_decoration_bitset(one.id));
    image.kind = kind;
    if (type.format == spv::ImageFormatRgba16f) image.scalar = "float16_t";
    image.writable &= kind == ResourceKind::storage_image;
    return image;
  }

  [[nodiscard]] std::size_t extent_of(const Type& type, std::size_t axis) const {
    return type.array_size_literal[axis] ? type.array[axis]
                                         : evaluate_constant_u32(type.array[axis]);
  }

  [[nodiscard]] std::size_t unpadded_size(const Type& type) const {
    std::size_t size = std::size_t{type.width} / 8 * type.vecsize * type.columns;
    for (const auto member : type.member_types) size += unpadded_size(get_type(member));
    for (std::size_t axis = 0; axis < type.array.size(); ++axis) size *= extent_of(type, axis);
    return size;
  }

  /// `starts` has the offset of each instance of the struct.
  void add_members(const Type& parent, const std::string& prefix,
                   const std::vector<std::size_t>& starts, std::vector<Member>& members) const {
    for (std::uint32_t i = 0; i < parent.member_types.size(); ++i) {
      const std::string& own = get_member_name(parent.self, i);
      const std::string name = prefix + (own.empty() ? std::to_string(i) : own);
      std::vector<std::size_t> offsets = starts;
      for (std::size_t& offset : offsets) offset += type_struct_member_offset(parent, i);
      std::string extents;
      spirv_cross::TypeID id = parent.member_types[i];
      for (; !get_type(id).array.empty(); id = get_type(id).parent_type) {
        const std::size_t extent = extent_of(get_type(id), get_type(id).array.size() - 1);
        offsets = repeated(offsets, extent, get_decoration(id, spv::DecorationArrayStride));
        extents += fmt::format("[{}]", extent);
      }
      const Type& type = get_type(id);
      if (type.basetype == Type::Struct) {
        add_members(type, name + ".", offsets, members);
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
           .offsets = repeated(repeated(offsets, type.columns, steps[0]), type.vecsize, steps[1])});
    }
  }
};

}  // namespace

ShaderInterface reflect(const Spirv& spirv,
                        const std::map<std::string, double>& specialisation) try {
  Reflector reflector(spirv);
  ShaderInterface result{.entry_point = reflector.entry_point(),
                         .spec_constants = reflector.specialise(specialisation),
                         .has_atomics = statistics_of(spirv).atomics > 0,
                         .features = features_needed_by(spirv)};
  result.workgroup_size = reflector.workgroup_size();

  // SPIRV-Cross works out few expressions of constants, and not gl_WorkGroupSize.x.
  const Reflector sized(
      result.spec_constants.empty() ? spirv : frozen(with_defaults(spirv, result.spec_constants)));
  result.resources = sized.resources();
  result.shared_bytes = sized.shared_bytes();
  const auto all = sized.get_shader_resources();
  for (const auto& block : all.push_constant_buffers) result.push_constants = sized.block_of(block);
  for (const auto& block : all.uniform_buffers)
    result.uniform_blocks.push_back(sized.block_of(block));
  return result;
} catch (const spirv_cross::CompilerError& error) {
  throw ShaderError(fmt::format("SPIRV-Cross cannot reflect it: {}", error.what()));
}

}  // namespace vkdrift
