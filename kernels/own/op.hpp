#pragma once

#include <memory>
#include <string>
#include <vector>
#include "kernels/ops/op.hpp"

namespace vkdrift {

/// An op outside the catalog. It has no variants, and its reference gives neither values nor
/// bounds: they come from an expected tensor or from one of the user's variants.
std::shared_ptr<const Op> make_own_op(std::string name, std::vector<std::string> inputs,
                                      const std::vector<Output>& outputs);

}  // namespace vkdrift
