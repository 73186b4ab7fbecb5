#pragma once

#include <memory>
#include "kernels/ops/variant.hpp"
#include "kernels/own/description.hpp"
#include "kernels/own/shader_files.hpp"

namespace vkdrift {

/// Planning it compiles and reflects its shaders, and throws InvalidProblem where they and the
/// description disagree. The error's place is a whole JSON path.
std::shared_ptr<const Variant> make_own_variant(OwnDescription description,
                                                std::shared_ptr<ShaderFiles> files);

}  // namespace vkdrift
