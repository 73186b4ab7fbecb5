#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <algorithm>
#include <cstddef>
#include <optional>
#include "kernels/plan/image.hpp"
#include "kernels/shader/compiler.hpp"

namespace vkdrift {

/// Numbered as VkDescriptorType, but for the last.
enum class ResourceKind : std::uint8_t {
  sampler,
  sampled_image,
  texture,
  storage_image,
  uniform_texels,
  storage_texels,
  uniform,
  buffer,
  address
};

/// A place for a tensor: a descriptor, or a pointer in a block.
struct Resource {
  std::uint32_t set = 0;
  std::uint32_t number = 0;
  std::uint32_t index = 0;  ///< in an array of descriptors
  std::uint32_t count = 1;  ///< of that array; 0 if the shader leaves it open
  std::string name;
  ResourceKind kind = ResourceKind::buffer;
  std::string element;               ///< its GLSL type
  std::vector<std::string> scalars;  ///< that of the element's components, for each alias
  std::size_t header = 0;            ///< the bytes before a buffer's array
  std::size_t stride = 4;            ///< of that array; the narrowest, among aliases
  std::size_t least_size = 0;        ///< the bytes of a buffer's members of fixed size
  ImageKind image = ImageKind::d2;
  std::optional<TexelFormat> format;  ///< where an image declares one
  bool readable = true;
  bool writable = true;

  [[nodiscard]] bool holds_texels() const {
    return kind >= ResourceKind::sampled_image && kind <= ResourceKind::storage_texels;
  }
  /// Up to a whole element of the array.
  [[nodiscard]] std::size_t rounded(std::size_t bytes) const {
    return bytes < header ? bytes : header + round_up(bytes - header, stride);
  }
};

enum class NumberKind : std::uint8_t { real, signed_integer, unsigned_integer, boolean };

struct NumberType {
  NumberKind kind = NumberKind::real;
  std::size_t size = 4;
};

struct Member {
  std::string name;  ///< "outer.inner" within a struct
  std::string type;  ///< as in GLSL
  NumberType number;
  std::vector<std::size_t> offsets;  ///< of each number in a vector, matrix or array
  std::string unwrapped;             ///< the name without a struct that is all its block holds
  std::optional<Resource> target;    ///< of a pointer
  std::string position;              ///< its name in a module without names
};

/// The push constants, or a uniform block.
struct ArgumentBlock {
  std::uint32_t set = 0;
  std::uint32_t number = 0;
  std::string name;                      ///< the number, where it has none
  std::vector<std::string> other_names;  ///< that of its variable, and its number
  std::string wildcard;                  ///< the argument that serves any member without one
  std::vector<Member> members;
  std::size_t size = 0;
  Resource as_tensor;
};

struct SpecConstant {
  std::uint32_t id = 0;
  std::string name;  ///< the id, where it has none
  NumberType number;
  std::uint64_t bits = 0;  ///< of the given value, or else of the shader's own
};

/// What a compute shader asks of its caller and of the device.
struct ShaderInterface {
  std::string entry_point;
  std::vector<Resource> resources;  ///< by set and number
  std::vector<Resource> samplers;
  ArgumentBlock push_constants;
  std::vector<ArgumentBlock> uniform_blocks;
  std::vector<SpecConstant> spec_constants;
  std::vector<std::string> ignored_constants;  ///< ids that were given, and that the shader lacks
  std::array<std::size_t, 3> workgroup_size{};
  std::size_t shared_bytes = 0;
  std::vector<std::uint32_t> shared_variables;         ///< by their ids
  std::map<std::uint32_t, std::size_t> array_lengths;  ///< of the types in those
  bool has_atomics = false;
  bool has_matrices = false;
  /// As from features_needed_by.
  std::vector<std::string> features;

  /// The push constants, and then the uniform blocks.
  [[nodiscard]] std::vector<const ArgumentBlock*> blocks() const;
  /// Of the descriptors, one for each binding.
  [[nodiscard]] std::vector<Resource> bindings() const;
  /// At least one.
  [[nodiscard]] std::size_t set_count() const;
};

/// As the shader declares it, with sizes after specialisation. Throws ShaderError for a named
/// constant that the shader lacks, and for a kind of binding that vkdrift cannot supply.
ShaderInterface reflect(const Spirv& spirv, const std::map<std::string, double>& specialisation,
                        const std::string& entry_point = "");
/// With their defaults, which need not make a shader that can run.
std::vector<SpecConstant> spec_constants_in(const Spirv& spirv, const std::string& entry_point);
/// With one resource for each of a pass's bindings, in their order.
ShaderInterface as_bound(ShaderInterface interface, const ShaderId& id);

/// What a module needs beyond Vulkan 1.1, by the names in the specification. Of names that are
/// joined by " or ", one is enough.
std::vector<std::string> features_needed_by(const Spirv& spirv);

/// What reflection needs of one entry point, in instructions that old tools can read.
struct Declarations {
  Spirv spirv;
  std::string entry_point;
  std::multimap<std::uint32_t, std::string> names;  ///< a constant has one for each copy of it
};
Declarations declarations_of(const Spirv& spirv, const std::string& entry_point);

/// A value's bits in a shader's type, or nothing if the type cannot hold it.
std::optional<std::uint64_t> encode_number(double value, NumberType type);

double decode_number(std::uint64_t bits, NumberType type);

/// "uint", "float16_t"
std::string glsl_name(NumberType type);

/// Counts in the text of the functions, however often they run.
struct SpirvStatistics {
  std::size_t instructions = 0;
  std::size_t arithmetic = 0;  ///< with logic, comparisons, conversions and built-in functions
  std::size_t divisions = 0;   ///< and remainders; they are arithmetic too
  std::size_t loads = 0;
  std::size_t stores = 0;
  std::size_t atomics = 0;
  std::size_t branches = 0;
  std::size_t loops = 0;
  std::size_t barriers = 0;
};

SpirvStatistics statistics_of(const Spirv& spirv);

}  // namespace vkdrift
