#pragma once

#include "kernels/ops/matmul/kernels.hpp"

// Products of quantised weights and an a that is quantised first. Each 32 values of a become whole
// numbers of one to three signed bytes. They are stored as i32: eight words for each of those
// bytes, the lowest first, then the bits of an f32 scale, and three spare words that fill its
// vector.

namespace vkdrift {

/// Adds the pass that quantises `a`, and returns its result.
ViewId add_quantised_rows(ViewId a, std::size_t bytes, PlanBuilder& plan);

/// Of so many terms, from these elements of the two matrices on.
float integer_dot(const Tensor& a, std::size_t a_start, const Tensor& b, std::size_t b_start,
                  std::size_t terms);

}  // namespace vkdrift
