#pragma once

#include <memory>

#include "kernels/ops/binary/formula.hpp"
#include "kernels/ops/op.hpp"

namespace vkdrift {

std::unique_ptr<Reference> make_binary_reference(const BinaryFormula& formula,
                                                 const ReferenceRequest& request);

// The binary ops' right values. They share no arithmetic with the CPU's kernels.

/// In f64, for float operands. A bool is 0 or 1.
double exact_real(BinaryKind kind, double a, double b);

/// For operands that hold i32 values, wrapped to i32.
double exact_integer(BinaryKind kind, double a, double b);

}  // namespace vkdrift
