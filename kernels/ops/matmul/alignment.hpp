#pragma once

#include "kernels/ops/matmul/kernels.hpp"

// Matrix units starve on rows that are no whole vectors. For a large product it pays to copy both
// factors first, with zeros that fill their rows and their last tile of terms.

namespace vkdrift::matmul {

bool pays_to_align(const MatmulGeometry& geometry);

/// Of the copies. Only its reads of b see the padding of n.
MatmulGeometry aligned(MatmulGeometry geometry, std::size_t tile_terms);

/// Adds the pass that copies a factor, and returns the copy.
ViewId add_aligned(ViewId factor, std::size_t rows, std::size_t columns, PlanBuilder& plan);

}  // namespace vkdrift::matmul
