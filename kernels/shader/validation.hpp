#pragma once

#include <string>

#include "kernels/plan/dispatch.hpp"

namespace vkdrift {

/// The validator's complaint, or nothing. Of a module that is newer than it, only the outline is
/// checked.
std::string why_invalid(const Spirv& spirv);
/// An extension of the module that the validator does not know, or nothing.
std::string beyond_validator(const Spirv& spirv);
/// Whether a valid module's blocks break the rules of alignment that hold without that feature.
bool needs_scalar_layout(const Spirv& spirv);

}  // namespace vkdrift
