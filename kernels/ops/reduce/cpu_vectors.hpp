#pragma once

#include <array>
#include <cstddef>

#include "kernels/ops/reduce/kernels.hpp"

namespace vkdrift {

using FourRows = std::array<const float*, 4>;

/// Adds the scaled sum of four rows to `totals`, as scaled_sum in shaders/reduce/stage.glsl does.
void add_scaled_rows(const FourRows& rows, std::size_t width, const Stage& stage, float* totals);

float sum_of(const float* values, std::size_t count);

}  // namespace vkdrift
