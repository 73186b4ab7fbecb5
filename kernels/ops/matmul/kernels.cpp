#include "kernels/ops/matmul/kernels.hpp"

#include "kernels/ops/layout/kernels.hpp"

namespace vkdrift {
namespace {

Launch launch_of(std::string shader, const MatmulTask& task, std::size_t invocations) {
  const MatmulGeometry& geometry = task.geometry;
  const std::size_t bias_steps =
      (geometry.bias.column_stride != 0 ? 1 : 0) + (geometry.bias.row_stride != 0 ? 2 : 0);
  Launch launch{.shader = std::move(shader),
                .arithmetic = task.accumulator,
                .invocations = invocations,
                .workgroup_size = task.mapping.workgroup_size,
                .defines = {{"RANK", std::to_string(geometry.a.batches.extents.size())}},
                .arguments = {{"batches", geometry.batches()},
                              {"m", geometry.m},
                              {"n", geometry.n},
                              {"k", geometry.k},
                              {"first_k", task.first_k},
                              {"end_k", task.end_k},
                              {"slice_length", task.slice_length},
                              {"bias_steps", bias_steps},
                              {"extents", geometry.a.batches.extents},
                              {"a_strides", geometry.a.batches.strides},
                              {"b_strides", geometry.b.batches.strides},
                              {"bias_strides", geometry.bias.batches.strides}}};
  launch.defines.insert(task.defines.begin(), task.defines.end());
  if (task.is_partial) {
    launch.defines["PARTIAL"] = "1";
    return launch;
  }
  launch.defines.merge(epilogue_defines(geometry.activation, geometry.has_bias));
  return launch;
}

}  // namespace

Defines epilogue_defines(Activation activation, bool has_bias) {
  constexpr std::array activations{"NONE", "RELU", "RELU6"};
  Defines defines{{"ACTIVATION", activations[static_cast<std::size_t>(activation)]}};
  if (has_bias) defines["BIAS"] = "1";
  return defines;
}

Kernel product_kernel(const MatmulTask& task) {
  const Mapping& mapping = task.mapping;
  const std::size_t tiles = task.slices() * task.geometry.batches() *
                            ceil_div(task.geometry.m, mapping.tile_m) *
                            ceil_div(task.geometry.n, mapping.tile_n);
  Launch launch = launch_of(std::string(task.shader), task, tiles * mapping.invocations_per_tile);
  launch.defines.insert(mapping.defines.begin(), mapping.defines.end());
  launch.array_sizes = mapping.array_sizes;
  if (task.has_integer_a) launch.defines["INTEGER_DOT"] = "1";
  if (task.geometry.transpose_a) launch.defines["TRANSPOSE_A"] = "1";
  if (task.geometry.transpose_b) launch.defines["TRANSPOSE_B"] = "1";
  return {.vulkan = std::move(launch), .cpu = task.has_twin ? product_call(task) : nullptr};
}

Kernel finish_kernel(const MatmulTask& task) {
  MatmulTask last = task;
  last.is_partial = false;
  last.first_k = last.end_k = 0;
  last.accumulator = carrier_of(task.accumulator);
  last.mapping.workgroup_size = 128;
  return {.vulkan = launch_of("matmul/finish.comp", last, task.geometry.outputs()),
          .cpu = task.has_twin ? finish_call(last) : nullptr};
}

}  // namespace vkdrift
