#pragma once

#include <cstdint>
#include <stdexcept>
#include <vector>

#include "kernels/plan/plan.hpp"

namespace vkdrift {

using Spirv = std::vector<std::uint32_t>;

class ShaderError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Compiles GLSL for Vulkan 1.1. The optimiser is left out, so the driver sees the arithmetic as
/// it was written.
Spirv compile_shader(const ShaderId& shader);

}  // namespace vkdrift
