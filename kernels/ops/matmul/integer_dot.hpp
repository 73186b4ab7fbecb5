#pragma once

#include "kernels/ops/matmul/kernels.hpp"

// Products of quantised weights and an a that is quantised first. Each 32 values of a become
// `words_per_block` i32: four signed bytes in each of eight, and then the bits of an f32 scale.

namespace vkdrift {

/// Three are spare, so that each block starts at a whole vector.
constexpr std::size_t words_per_block = 12;

/// Adds the pass that quantises `a`, and returns its result.
ViewId add_quantised_rows(ViewId a, PlanBuilder& plan);

/// Of so many terms, from these elements of the two matrices on.
float integer_dot(const Tensor& a, std::size_t a_start, const Tensor& b, std::size_t b_start,
                  std::size_t terms);

}  // namespace vkdrift
