#pragma once

#include <memory>
#include <string>
#include <vector>
#include "kernels/ops/op.hpp"
#include "kernels/ops/variant.hpp"
#include "kernels/own/description.hpp"
#include "kernels/own/shader_files.hpp"

namespace vkdrift {

/// Planning it compiles and reflects its shaders, and throws InvalidProblem where they and the
/// description disagree. The error's place is a whole JSON path.
std::shared_ptr<const Variant> make_own_variant(OwnDescription description,
                                                std::shared_ptr<ShaderFiles> files);

/// An op outside the catalog. It has no variants, and its reference gives neither values nor
/// bounds: they come from an expected tensor or from one of the user's variants.
std::shared_ptr<const Op> make_own_op(std::string name, std::vector<std::string> inputs,
                                      std::map<std::string, AttrKind> attrs,
                                      const std::vector<Output>& outputs);

}  // namespace vkdrift
