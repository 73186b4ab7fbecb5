#include "kernels/ops/reduce/kernels.hpp"

#include <string>
#include <utility>

#include "kernels/ops/reduce/cpu.hpp"

namespace vkdrift {
namespace {

/// One invocation per result.
Launch launch_of(std::string shader, const Stage& stage) {
  return {.shader = std::move(shader),
          .arithmetic = stage.arithmetic,
          .invocations = stage.results(),
          .workgroup_size = stage.workgroup_size,
          .push_constants = {{"count", stage.results()},
                             {"extent", stage.extent},
                             {"inner", stage.inner},
                             {"window", stage.window},
                             {"term_scale", stage.term_scale},
                             {"result_scale", stage.result_scale}}};
}

}  // namespace

Kernel windows_kernel(const Stage& stage) {
  Launch launch = launch_of("reduce/windows.comp", stage);
  if (stage.term_scale != 1) launch.defines["SCALE_TERMS"] = "1";
  return {.vulkan = std::move(launch), .cpu = windows_call(stage)};
}

Kernel columns_kernel(const Stage& stage) {
  return {.vulkan = launch_of("reduce/columns.comp", stage), .cpu = vector_sum_call(stage)};
}

Kernel subgroup_rows_kernel(const Stage& stage) {
  Launch launch = launch_of("reduce/subgroup_rows.comp", stage);
  launch.invocations *= stage.workgroup_size;
  return {.vulkan = std::move(launch), .cpu = vector_sum_call(stage)};
}

}  // namespace vkdrift
