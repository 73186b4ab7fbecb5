#pragma once

#include <string>
#include <vector>
#include "kernels/shader/compiler.hpp"

namespace vkdrift {

/// What a module needs beyond Vulkan 1.1, by the names in the specification. A capability that
/// vkdrift cannot enable has a name that no device offers.
std::vector<std::string> features_needed_by(const Spirv& spirv);

}  // namespace vkdrift
