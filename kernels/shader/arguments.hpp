#pragma once

#include <cstddef>
#include <vector>

#include "kernels/plan/plan.hpp"
#include "kernels/shader/reflection.hpp"

namespace vkdrift {

/// Throws ShaderError unless the pass binds exactly the shader's buffers and images and declares
/// every access that the shader may make, since barriers follow from those declarations.
void check_bindings(const Plan& plan, const Pass& pass, const ShaderInterface& interface);

/// What a shader sees of a buffer.
inline Window window_of(const Plan& plan, const Binding& binding, const Resource& resource) {
  return binding.window.value_or(
      Window{0, resource.rounded(plan.allocation_of(binding.view).size)});
}

struct GivenArgument {
  std::string key;
  Argument value;
};

/// By "Block.member" or by the member's name alone; then from a list for the whole block; then from
/// a "*"; then, for a push constant, by its position. Throws ShaderError if there is none.
GivenArgument argument_for(const Arguments& arguments, const ArgumentBlock& block,
                           const Member& member);

/// Where a tensor's address belongs.
struct AddressPlace {
  std::size_t block;  ///< among the interface's blocks()
  std::size_t offset;
  std::size_t slot;  ///< among the pass's bindings
};

struct PackedArguments {
  std::vector<std::byte> push_constants;
  std::vector<std::vector<std::byte>> uniform_blocks;  ///< in the interface's order
  std::vector<AddressPlace> addresses;
};

/// Lays the arguments out by member name. Throws ShaderError on any mismatch.
PackedArguments pack_arguments(const Arguments& arguments, const ShaderInterface& interface);

}  // namespace vkdrift
