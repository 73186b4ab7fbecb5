#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <algorithm>
#include <cstddef>
#include <optional>
#include "kernels/shader/compiler.hpp"

namespace vkdrift {

enum class ResourceKind : std::uint8_t { buffer, sampled_image, storage_image };

/// A binding that takes a tensor.
struct Resource {
  std::uint32_t set = 0;
  std::uint32_t number = 0;
  std::string name;
  ResourceKind kind = ResourceKind::buffer;
  std::string element;         ///< its GLSL type
  std::string scalar;          ///< that of the element's components
  std::size_t stride = 4;      ///< the bytes that a buffer's length is rounded up to
  std::size_t least_size = 0;  ///< the bytes of a buffer's members of fixed size
  bool readable = true;
  bool writable = true;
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
};

/// The push constants, or a uniform block.
struct ArgumentBlock {
  std::uint32_t set = 0;
  std::uint32_t number = 0;
  std::string name;
  std::vector<Member> members;
  std::size_t size = 0;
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
  ArgumentBlock push_constants;
  std::vector<ArgumentBlock> uniform_blocks;
  std::vector<SpecConstant> spec_constants;
  std::array<std::size_t, 3> workgroup_size{};
  std::size_t shared_bytes = 0;
  bool has_atomics = false;
  /// Optional Vulkan features, by their names in the specification.
  std::vector<std::string> features;

  /// At least one.
  [[nodiscard]] std::size_t set_count() const {
    std::size_t last = resources.empty() ? 0 : resources.back().set;
    for (const ArgumentBlock& block : uniform_blocks) last = std::max<std::size_t>(last, block.set);
    return last + 1;
  }
};

/// Sizes are those after specialisation. Throws ShaderError for a constant that the shader lacks,
/// and for a kind of binding that vkdrift cannot supply.
ShaderInterface reflect(const Spirv& spirv, const std::map<std::string, double>& specialisation);

/// What a module needs beyond Vulkan 1.1, by the names in the specification. A capability that
/// vkdrift cannot enable has a name that no device offers.
std::vector<std::string> features_needed_by(const Spirv& spirv);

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
