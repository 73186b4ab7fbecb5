#include "kernels/ops/matmul/kernels.hpp"

#include "kernels/cpu/arithmetic.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/ops/layout/packed_plan.hpp"

namespace vkdrift {

namespace {

constexpr Parameter workgroup_size = workgroup_size_parameter(64);

/// `columns` and `depth` count texels.
HostCall packed_call(DType arithmetic, std::size_t columns, std::size_t depth) {
  return with_arithmetic(arithmetic, [=]<typename In>(In) -> HostCall {
    return [=](Tensors tensors, ThreadPool& pool) {
      using Value = typename In::Value;
      pool.for_each(tensors[2]->count(), 1024, [&](std::size_t lane) {
        const std::size_t texel = lane / 4;
        Value total = 0;
        for (std::size_t k = 0; k < 2 * depth; ++k) {
          const auto left =
              tensors[0]->get<Value>((texel / columns * depth + k / 2) * 4 + (lane & 2U) + k % 2);
          const auto right = tensors[1]->get<Value>((k / 2 * columns + texel % columns) * 4 +
                                                    k % 2 * 2 + (lane & 1U));
          total = In::plus(total, In::times(left, right));
        }
        tensors[2]->set(lane, total);
      });
    };
  });
}

PlanResult packed_matmul_plan(const PlanRequest& request) {
  const MatmulGeometry geometry(request.problem);
  const std::size_t columns = ceil_div(geometry.n, 2);
  const std::size_t depth = ceil_div(geometry.k, 2);
  if (geometry.batches() != 1 || geometry.transpose_a || geometry.transpose_b ||
      geometry.has_bias || geometry.activation != Activation::none || depth > loop_budget) {
    return Declined{"it multiplies only two plain matrices, with k up to 65536"};
  }
  const DType arithmetic = matmul_arithmetic(request.problem, request.precision);
  const std::size_t count = ceil_div(geometry.m, 2) * columns;
  const Launch launch{.shader = "matmul/packed.comp",
                      .arithmetic = arithmetic,
                      .invocations = count,
                      .workgroup_size = request.param(workgroup_size),
                      .arguments = {{"count", count}, {"columns", columns}, {"depth", depth}}};
  return packed_plan(request, {"a", "b"},
                     [&](PlanBuilder& plan, const std::vector<Binding>& bindings) {
                       plan.add("multiply", bindings,
                                {.vulkan = launch, .cpu = packed_call(arithmetic, columns, depth)});
                     });
}

}  // namespace

Variant packed_matmul_variant() {
  return {.name = "packed",
          .summary = "2x2 blocks, trusting that their padding is zero",
          .parameters = {workgroup_size, storage_parameter},
          .build = packed_matmul_plan,
          .is_hazard = true};
}

}  // namespace vkdrift
