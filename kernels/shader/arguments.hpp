#pragma once

#include <cstdint>
#include <vector>

#include "kernels/plan/plan.hpp"
#include "kernels/shader/reflection.hpp"

namespace vkdrift {

/// Throws ShaderError unless the pass binds exactly the shader's buffers and declares every access
/// that the shader may make, since barriers follow from those declarations.
void check_bindings(const Pass& pass, const ShaderInterface& interface);

/// The push constant block, laid out by member name. Throws ShaderError on any mismatch.
std::vector<std::uint32_t> pack_push_constants(const Dispatch& dispatch,
                                               const ShaderInterface& interface);

}  // namespace vkdrift
