#include "kernels/ops/binary/kernels.hpp"

#include <string>
#include <utility>

#include "kernels/tensor/packed_layout.hpp"

namespace vkdrift {
namespace {

OperandViews operand_views(const Shape& a, const Shape& b, const Shape& result) {
  auto views = collapse(result, {broadcast_strides(a, result), broadcast_strides(b, result)});
  return {.a = std::move(views[0]), .b = std::move(views[1])};
}

/// One invocation per position of the views.
Launch broadcast_launch(std::string shader, const BinaryTask& task, const OperandViews& views) {
  return {.shader = std::move(shader),
          .arithmetic = task.arithmetic,
          .invocations = views.a.count(),
          .workgroup_size = task.workgroup_size,
          .defines = {{"FORMULA",
                       (task.uses_builtin ? "builtin_" : "op_") + std::string(task.formula.name)},
                      {"RANK", std::to_string(views.a.extents.size())}},
          .arguments = {{"count", views.a.count()},
                        {"extents", views.a.extents},
                        {"a_strides", views.a.strides},
                        {"b_strides", views.b.strides}}};
}

/// Where an operand keeps the four values of an output vector, as in shaders/binary/vec4.comp.
std::string vector_access(const Shape& operand, const StridedView& view) {
  const std::size_t count = element_count(operand);
  if (count == view.count()) return "ALIGNED";
  if (count == 1) return "REPEATED";
  if (view.extents[0] % 4 != 0) return "SCATTERED";
  return view.strides[0] == 0 ? "REPEATED" : "ALIGNED";
}

}  // namespace

Kernel unpacked_binary_kernel(const BinaryTask& task) {
  const OperandViews views = operand_views(task.a, task.b, task.result);
  return {.vulkan = broadcast_launch("binary/unpacked.comp", task, views),
          .cpu = unpacked_binary_call(task, views)};
}

Kernel packed_binary_kernel(const BinaryTask& task) {
  const PackedLayout a(task.a);
  const PackedLayout b(task.b);
  const PackedLayout result(task.result);
  const OperandViews views = operand_views(a.texel_shape(), b.texel_shape(), result.texel_shape());
  Launch launch = broadcast_launch("binary/packed.comp", task, views);
  if (!task.clears_padding) launch.defines["DIRTY_PADDING"] = "1";
  launch.arguments.insert({{"rows", result.rows},
                           {"columns", result.columns},
                           {"a_rows", a.rows},
                           {"a_columns", a.columns},
                           {"b_rows", b.rows},
                           {"b_columns", b.columns}});
  return {.vulkan = std::move(launch), .cpu = packed_binary_call(task, views)};
}

Kernel vec4_binary_kernel(const BinaryTask& task, std::size_t vectors_per_invocation) {
  const OperandViews views = operand_views(task.a, task.b, task.result);
  Launch launch = broadcast_launch("binary/vec4.comp", task, views);
  launch.invocations = ceil_div(launch.invocations, 4 * vectors_per_invocation);
  launch.defines.insert({{"VECTORS", std::to_string(vectors_per_invocation)},
                         {"A_ACCESS", vector_access(task.a, views.a)},
                         {"B_ACCESS", vector_access(task.b, views.b)}});
  return {.vulkan = std::move(launch), .cpu = vector_binary_call(task, views)};
}

}  // namespace vkdrift
