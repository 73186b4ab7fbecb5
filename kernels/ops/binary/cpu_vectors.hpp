#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/ops/binary/formula.hpp"

namespace vkdrift {

/// Computes as many whole vectors as fit in `count`, and returns the number of elements done:
/// none for an op without a vector form.
std::size_t apply_to_vectors(BinaryKind kind, const float* a, const float* b, float* result,
                             std::size_t count);
std::size_t apply_to_vectors(BinaryKind kind, const std::int32_t* a, const std::int32_t* b,
                             std::int32_t* result, std::size_t count);

}  // namespace vkdrift
