#pragma once

#include "kernels/ops/matmul/mappings.hpp"

namespace vkdrift::matmul {

/// The task of a whole product, or why there is none.
std::variant<MatmulTask, Declined> task_of(std::string_view shader, Mapper mapper,
                                           const PlanRequest& request,
                                           const MatmulGeometry& geometry);

/// Adds the passes from the bindings of both factors to the op's output. A sum that is longer than
/// a slice is added up in totals: by one pass with all slices side by side if the variant has a
/// slice_length, and otherwise by a pass per slice, which keeps their order.
void add_product(MatmulTask task, const std::vector<Binding>& factors, const PlanRequest& request,
                 PlanBuilder& plan);

}  // namespace vkdrift::matmul
