#pragma once

#include <optional>
#include <string>
#include <vector>
#include "cmd/outcome.hpp"

namespace vkdrift {

struct ShaderOptions {
  std::string op;
  std::string variant;
  std::string target = "glsl";
  std::string precision = "f32";
  std::vector<std::string> params;  ///< each NAME=VALUE
  std::string config;               ///< for its shapes, in place of the op's example
  std::string case_name;
  std::optional<std::size_t> pass;  ///< from 1
};

/// Prints a variant's shaders. It needs no device, and fails if one cannot be translated.
ExitCode shader_command(const ShaderOptions& options);

}  // namespace vkdrift
