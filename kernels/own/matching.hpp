#pragma once

#include "kernels/own/description.hpp"
#include "kernels/shader/reflection.hpp"

namespace vkdrift {

/// One binding for each descriptor that takes a tensor, in the order of as_bound, for which it
/// completes `shader`. Throws InvalidProblem.
OwnBindings match_bindings(const OwnPass& pass, const ShaderInterface& declared, ShaderId& shader);

}  // namespace vkdrift
