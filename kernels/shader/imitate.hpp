#pragma once

#include "kernels/plan/behaviours.hpp"
#include "kernels/plan/dispatch.hpp"

namespace vkdrift {

/// A module that shows these behaviours on any device. Its interface stays as it is.
Spirv imitating(const Spirv& spirv, Behaviours behaviours);

}  // namespace vkdrift
