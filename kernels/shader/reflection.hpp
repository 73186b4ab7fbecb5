#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "kernels/shader/compiler.hpp"

namespace vkdrift {

struct StorageBinding {
  std::uint32_t number = 0;
  std::string name;
  bool readable = true;
  bool writable = true;
};

struct PushMember {
  std::string name;
  bool is_float = false;
  std::size_t offset = 0;
  std::size_t size = 0;
};

/// What a compute shader asks of its caller and of the device.
struct ShaderInterface {
  std::vector<StorageBinding> bindings;  ///< by number
  std::vector<PushMember> push_members;
  std::size_t push_size = 0;
  std::array<std::size_t, 3> workgroup_size{};
  std::size_t shared_bytes = 0;
  /// Optional Vulkan features, by their names in the specification.
  std::vector<std::string> features;
};

ShaderInterface reflect(const Spirv& spirv);

}  // namespace vkdrift
