#include "kernels/ops/scatter/kernels.hpp"

#include <array>
#include <string>
#include <utility>

namespace vkdrift {
namespace {

Launch launch_of(std::string shader, const ScatterTask& task, std::size_t invocations) {
  const ScatterGeometry& geometry = task.geometry;
  return {.shader = std::move(shader),
          .arithmetic = task.arithmetic,
          .invocations = invocations,
          .workgroup_size = task.workgroup_size,
          .defines = {{"INDEX_RANK", std::to_string(geometry.slot_strides.size())}},
          .arguments = {{"count", invocations},
                        {"slice_size", geometry.slice_size},
                        {"update_stride", geometry.update_stride},
                        {"element_stride", geometry.element_stride},
                        {"slot_strides", geometry.slot_strides}}};
}

}  // namespace

Kernel scatter_kernel(const ScatterTask& task, Method method) {
  constexpr std::array method_names{"CLEAR", "STORE", "ATOMIC_ADD", "CAS"};
  Launch launch =
      launch_of("scatter/scatter.comp", task, task.geometry.updates * task.geometry.slice_size);
  launch.defines["METHOD"] = method_names[static_cast<std::size_t>(method)];
  return {.vulkan = std::move(launch), .cpu = scatter_call(task.geometry, method)};
}

Kernel private_kernel(const ScatterTask& task, std::size_t share) {
  const ScatterGeometry& geometry = task.geometry;
  const std::size_t count = geometry.updates * geometry.slice_size;
  Launch launch = launch_of("scatter/private.comp", task, count);
  launch.invocations = ceil_div(count, share) * task.workgroup_size;
  launch.arguments.insert({{"outputs", geometry.outputs}, {"share", share}});
  // In few sizes, since each is a pipeline.
  launch.array_sizes["slots"] = round_up(std::max<std::size_t>(geometry.outputs, 1), 1024);
  return {.vulkan = std::move(launch), .cpu = private_call(geometry, share)};
}

Kernel gather_kernel(const ScatterTask& task, std::size_t first, std::size_t end) {
  Launch launch = launch_of("scatter/gather.comp", task, task.geometry.outputs);
  launch.arguments.insert({{"first_update", first}, {"end_update", end}});
  return {.vulkan = std::move(launch), .cpu = gather_call(task.geometry, first, end)};
}

}  // namespace vkdrift
