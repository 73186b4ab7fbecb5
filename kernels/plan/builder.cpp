#include "kernels/plan/builder.hpp"

#include <utility>

namespace vkdrift {

BufferId PlanBuilder::input(std::string name, TensorType type) {
  return add_buffer({.name = std::move(name), .role = Role::input, .type = std::move(type)});
}

BufferId PlanBuilder::constant(std::string name, DType dtype, double value) {
  return add_buffer({.name = std::move(name),
                     .role = Role::constant,
                     .type = {.dtype = dtype},
                     .constant = value});
}

BufferId PlanBuilder::scratch(std::string name, TensorType type, Layout layout) {
  return add_buffer(
      {.name = std::move(name), .role = Role::scratch, .type = std::move(type), .layout = layout});
}

BufferId PlanBuilder::output(TensorType type) {
  return add_buffer({.name = "output", .role = Role::output, .type = std::move(type)});
}

void PlanBuilder::add(std::string label, std::vector<Binding> bindings, Kernel kernel) {
  if (kernel.vulkan.invocations == 0) return;
  Work work = limits_.backend == BackendKind::cpu
                  ? Work(std::move(kernel.cpu))
                  : Work(to_dispatch(std::move(kernel.vulkan), bindings));
  add_pass(std::move(label), std::move(bindings), std::move(work));
}

Dispatch PlanBuilder::to_dispatch(Launch launch, const std::vector<Binding>& bindings) const {
  auto& defines = launch.defines;
  defines["WORKGROUP_SIZE"] = std::to_string(launch.workgroup_size);
  if (launch.arithmetic == DType::f16) defines["HALF_ARITHMETIC"] = "1";
  if (launch.arithmetic == DType::i32) defines["INTEGER_ARITHMETIC"] = "1";
  for (std::size_t slot = 0; slot < bindings.size(); ++slot) {
    const DType dtype = type(bindings[slot].buffer).dtype;
    defines["FORMAT_" + std::to_string(slot)] = name_of(dtype);
    if (dtype == DType::boolean && limits_.byte_storage) defines["BYTE_STORAGE"] = "1";
  }

  const std::size_t workgroups = ceil_div(launch.invocations, launch.workgroup_size);
  const std::size_t rows = ceil_div(workgroups, limits_.max_workgroups);
  return {.shader = {.source = std::move(launch.shader), .defines = std::move(defines)},
          .push_constants = std::move(launch.push_constants),
          .workgroups = {ceil_div(workgroups, rows), rows, 1}};
}

void PlanBuilder::zero(std::string label, BufferId buffer) {
  if (type(buffer).count() > 0) add_pass(std::move(label), {writing(buffer)}, ZeroFill{});
}

Plan PlanBuilder::finish() {
  check_plan(plan_);
  return std::move(plan_);
}

BufferId PlanBuilder::add_buffer(Buffer buffer) {
  plan_.buffers.push_back(std::move(buffer));
  return plan_.buffers.size() - 1;
}

void PlanBuilder::add_pass(std::string label, std::vector<Binding> bindings, Work work) {
  plan_.passes.push_back({.label = std::move(label),
                          .phase = phase_,
                          .bindings = std::move(bindings),
                          .work = std::move(work)});
}

}  // namespace vkdrift
