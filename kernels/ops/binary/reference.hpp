#pragma once

#include <memory>

#include "kernels/ops/binary/formula.hpp"
#include "kernels/ops/op.hpp"

namespace vkdrift {

std::unique_ptr<Reference> make_binary_reference(const BinaryFormula& formula,
                                                 const ReferenceRequest& request);

}  // namespace vkdrift
