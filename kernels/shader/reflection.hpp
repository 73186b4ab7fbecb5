#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kernels/shader/compiler.hpp"

namespace vkdrift {

enum class ResourceKind : std::uint8_t { buffer, sampled_image, storage_image };

/// A binding that takes a tensor.
struct Resource {
  std::uint32_t number = 0;
  std::string name;
  ResourceKind kind = ResourceKind::buffer;
  std::string element;  ///< its GLSL type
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
  std::vector<Resource> resources;  ///< by number
  ArgumentBlock push_constants;
  std::vector<ArgumentBlock> uniform_blocks;
  std::vector<SpecConstant> spec_constants;
  std::array<std::size_t, 3> workgroup_size{};
  std::size_t shared_bytes = 0;
  /// Optional Vulkan features, by their names in the specification.
  std::vector<std::string> features;
};

/// Sizes are those after specialisation. Throws ShaderError for a constant that the shader lacks.
ShaderInterface reflect(const Spirv& spirv, const std::map<std::string, double>& specialisation);

}  // namespace vkdrift
