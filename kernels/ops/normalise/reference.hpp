#pragma once

#include <memory>
#include "kernels/ops/normalise/geometry.hpp"
#include "kernels/ops/op.hpp"

namespace vkdrift {

std::unique_ptr<Reference> make_normalise_reference(Normalisation kind,
                                                    const ReferenceRequest& request);

}  // namespace vkdrift
