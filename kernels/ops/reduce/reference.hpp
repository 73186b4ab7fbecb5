#pragma once

#include <memory>

#include "kernels/ops/op.hpp"
#include "kernels/ops/reduce/reduction.hpp"

namespace vkdrift {

std::unique_ptr<Reference> make_reduce_reference(const Reduction& reduction,
                                                 const ReferenceRequest& request);

}  // namespace vkdrift
