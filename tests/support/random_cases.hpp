#pragma once

#include <cstdint>
#include <string>

#include "kernels/ops/op.hpp"

namespace vkdrift::test {

/// The JSON members of a valid case with random shapes, dtypes, attributes, values and parameters,
/// which every variant must pass. Throws for an op of a family that it does not know.
std::string random_case(const Op& op, std::uint64_t seed);

}  // namespace vkdrift::test
