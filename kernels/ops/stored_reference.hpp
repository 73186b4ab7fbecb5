#pragma once

#include <memory>
#include "kernels/ops/op.hpp"

namespace vkdrift {

/// The op's reference, as the output is stored. Where an input has values that the output's storage
/// lacks, no bound is less than that rounding.
std::unique_ptr<Reference> stored_reference(const Op& op, const ReferenceRequest& request);

/// The same. Where an input holds f32 subnormals, it also offers the answer that they
/// give as zeros, since Vulkan lets a device flush them.
std::unique_ptr<Reference> reference_with_flushing(const Op& op, const ReferenceRequest& request);

}  // namespace vkdrift
