#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "kernels/plan/dispatch.hpp"

namespace vkdrift {

class ShaderError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Compiles an embedded shader for Vulkan 1.1. The optimiser is left out, so the driver sees the
/// arithmetic as it was written.
Spirv compile_shader(const ShaderId& shader, bool has_lines = false);

/// A user's file, with all that its SPIR-V depends on.
struct ShaderSource {
  std::filesystem::path file;
  Defines defines;
  std::vector<std::filesystem::path> include_folders;
  std::string entry_point;
  int vulkan_minor_version = -1;   ///< or the lowest from 1 on for which it compiles
  std::filesystem::path preamble;  ///< included after the #version line
  bool has_lines = false;          ///< and the source text
  auto operator<=>(const ShaderSource&) const = default;
};

/// GLSL or HLSL, compiled likewise, or SPIR-V as it is. Either way it is validated. An #include is
/// sought beside the file that has it, then in `include_folders`, then among the embedded sources.
/// `sought` gains each path that was tried, even if it then throws.
Spirv load_shader(const ShaderSource& source, std::set<std::filesystem::path>* sought = nullptr);

/// That of the GLSL compiler, whose output is in every hash and count of a shader.
std::string glslang_version();

constexpr int spirv_minor_version(const Spirv& spirv) {
  return static_cast<int>(spirv[1] >> 8U & 0xffU);
}

/// The files of shaders/ by their path below it. The build embeds them.
const std::map<std::string_view, std::string_view>& shader_sources();

}  // namespace vkdrift
