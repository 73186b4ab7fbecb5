#pragma once

#include "kernels/ops/binary/formula.hpp"

// The binary ops' right values. They share no arithmetic with the CPU's kernels.

namespace vkdrift {

/// In f64, for float operands. A bool is 0 or 1.
double exact_real(BinaryKind kind, double a, double b);

/// For operands that hold i32 values, wrapped to i32.
double exact_integer(BinaryKind kind, double a, double b);

}  // namespace vkdrift
