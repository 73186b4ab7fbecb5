#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>
#include "kernels/shader/compiler.hpp"

namespace vkdrift {

enum class Target : std::uint8_t { glsl, essl, msl, hlsl, spirv };

inline constexpr std::array all_targets{Target::glsl, Target::essl, Target::msl, Target::hlsl,
                                        Target::spirv};

constexpr std::string_view name_of(Target target) {
  constexpr std::array<std::string_view, 5> names{"glsl", "essl", "msl", "hlsl", "spirv"};
  return names[static_cast<std::size_t>(target)];
}

struct Translation {
  std::string source;                  ///< empty if there are obstacles
  std::vector<std::string> obstacles;  ///< the constructs that the target cannot express
};

/// To OpenGL 4.5, OpenGL ES 3.2, Metal 3, Shader Model 6.2 or SPIR-V assembly.
Translation translate(const Spirv& spirv, Target target);

}  // namespace vkdrift
