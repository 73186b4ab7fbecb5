#pragma once

#include <memory>

#include "kernels/ops/op.hpp"

namespace vkdrift {

std::unique_ptr<Reference> make_pad_reference(const ReferenceRequest& request);

}  // namespace vkdrift
