#pragma once

#include <string>
#include "kernels/plan/plan.hpp"
#include "kernels/shader/cache.hpp"

namespace vkdrift {

/// A pass's shader in a few plain lines: its interface with what the pass binds and passes, and the
/// statistics of its SPIR-V before and after optimising. `spirv` has its constants' values.
std::string render_shader_summary(const Plan& plan, const Pass& pass,
                                  const ShaderInterface& interface, const Spirv& spirv);

}  // namespace vkdrift
