#include "kernels/ops/pad/kernels.hpp"

#include "kernels/tensor/packed_layout.hpp"

namespace vkdrift {
namespace {

/// `count` is of elements or texels, and an invocation's unit of work takes `per_unit` of them.
Launch launch_of(std::string shader, const PadTask& task, const PadGeometry& geometry,
                 std::size_t count, std::size_t per_unit) {
  Launch launch{.shader = std::move(shader),
                .arithmetic = task.arithmetic,
                .invocations = ceil_div(count, per_unit * task.elements),
                .workgroup_size = task.workgroup_size,
                .defines = {{"RANK", std::to_string(geometry.axes.size())},
                            {"ELEMENTS", std::to_string(task.elements)}},
                .arguments = {{"count", count},
                              {"shift", geometry.shift},
                              {"sizes", transformed(geometry.axes, &PadAxis::size)},
                              {"befores", transformed(geometry.axes, &PadAxis::before)},
                              {"padded_sizes", transformed(geometry.axes, &PadAxis::padded_size)}}};
  if (geometry.is_gradient) launch.defines["GRADIENT"] = "1";
  if (task.index == PadIndex::mask) launch.defines["MASKS"] = "1";
  return launch;
}

}  // namespace

Kernel unpacked_pad_kernel(const PadTask& task) {
  const PadGeometry geometry = task.geometry.collapsed(0);
  return {.vulkan = launch_of("pad/unpacked.comp", task, geometry,
                              element_count(geometry.result_shape()), 1),
          .cpu = unpacked_pad_call(geometry, task.arithmetic)};
}

Kernel packed_pad_kernel(const PadTask& task) {
  const PadGeometry geometry = task.geometry.collapsed(2);
  return {.vulkan = launch_of("pad/packed.comp", task, geometry,
                              PackedLayout(geometry.result_shape()).texel_count(), 1),
          .cpu = packed_pad_call(geometry, task.arithmetic)};
}

Kernel vec4_pad_kernel(const PadTask& task) {
  const PadGeometry geometry = task.geometry.collapsed(0);
  return {.vulkan =
              launch_of("pad/vec4.comp", task, geometry, element_count(geometry.result_shape()), 4),
          .cpu = rows_pad_call(geometry, task.arithmetic)};
}

}  // namespace vkdrift
