#pragma once

#include <memory>
#include "kernels/ops/op.hpp"

namespace vkdrift {

/// The op's reference. Where an input holds f32 subnormals, it also offers the answer that they
/// give as zeros, since Vulkan lets a device flush them.
std::unique_ptr<Reference> reference_with_flushing(const Op& op, const ReferenceRequest& request);

}  // namespace vkdrift
