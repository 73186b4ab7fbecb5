#pragma once

#include "kernels/ops/reduce/kernels.hpp"

namespace vkdrift {

/// Whether the stage sums whole rows in f32, and they are too short to be streams of their own.
bool suits_row_sums(const Stage& stage);

/// The rows from `begin` to `end` of an f32 tensor. Gives the same bits with vectors of any width.
void sum_rows(const Stage& stage, Tensors tensors, std::size_t begin, std::size_t end);

}  // namespace vkdrift
