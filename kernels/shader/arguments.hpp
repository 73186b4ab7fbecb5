#pragma once

#include <cstddef>
#include <vector>

#include "kernels/plan/plan.hpp"
#include "kernels/shader/reflection.hpp"

namespace vkdrift {

/// Throws ShaderError unless the pass binds exactly the shader's buffers and images and declares
/// every access that the shader may make, since barriers follow from those declarations.
void check_bindings(const Plan& plan, const Pass& pass, const ShaderInterface& interface);

/// By "Block.member", or else by the member's name alone.
Arguments::const_iterator argument_for(const Arguments& arguments, const ArgumentBlock& block,
                                       const Member& member);

struct PackedArguments {
  std::vector<std::byte> push_constants;
  std::vector<std::vector<std::byte>> uniform_blocks;  ///< in the interface's order
};

/// Lays the arguments out by member name. Throws ShaderError on any mismatch.
PackedArguments pack_arguments(const Arguments& arguments, const ShaderInterface& interface);

}  // namespace vkdrift
