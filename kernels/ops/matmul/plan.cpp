#include "kernels/ops/matmul/plan.hpp"

#include "kernels/ops/layout/kernels.hpp"

namespace vkdrift::matmul {
namespace {

/// A variant without the parameter sums in f32, as matrix units do.
DType accumulator_of(const PlanRequest& request) {
  if (!request.has(accumulator)) return DType::f32;
  const DType automatic = matmul_arithmetic(request.problem, request.precision);
  const auto chosen = request.choice<Accumulator>(accumulator);
  if (!is_float(automatic) || chosen == Accumulator::automatic) return automatic;
  return chosen == Accumulator::f32 ? DType::f32 : DType::f16;
}

}  // namespace

std::variant<MatmulTask, Declined> task_of(std::string_view shader, Mapper mapper,
                                           const PlanRequest& request,
                                           const MatmulGeometry& geometry) {
  const Mapped mapped = mapper(request, geometry);
  if (const auto* declined = std::get_if<Declined>(&mapped)) return *declined;
  MatmulTask task{geometry, shader, std::get<Mapping>(mapped), accumulator_of(request)};
  // The processor has no loop budget, but a long serial sum drifts there too.
  task.slice_length =
      request.limits.backend == BackendKind::cpu ? loop_budget : task.mapping.longest_slice;
  if (request.has(slice_length))
    task.slice_length = std::min(task.slice_length, round_up(request.param(slice_length), 4));
  task.end_k = geometry.k;
  return task;
}

void add_product(MatmulTask task, const std::vector<Binding>& factors, const PlanRequest& request,
                 PlanBuilder& plan) {
  const bool splits = request.has(slice_length);
  const std::size_t k = task.end_k;
  task.is_partial = splits || k > task.slice_length;
  const auto with_result = [&](std::vector<Binding> bindings) {
    bindings.push_back(writing(request.add_output(plan)));
    if (task.geometry.has_bias) bindings.push_back(reading(request.add_input(plan, "bias")));
    return bindings;
  };
  if (!task.is_partial) return plan.add("multiply", with_result(factors), product_kernel(task));

  const ViewId totals =
      plan.scratch("totals", {carrier_of(task.accumulator), request.problem.output().shape});
  plan.zero("zero", totals);
  std::vector<Binding> bindings = factors;
  bindings.push_back(updating(totals));
  for (; task.first_k < k; task.first_k = task.end_k) {
    task.end_k = splits ? k : std::min(task.first_k + task.slice_length, k);
    plan.add("multiply", bindings, product_kernel(task));
  }
  plan.add("finish", with_result({reading(totals)}), finish_kernel(task));
}

}  // namespace vkdrift::matmul
