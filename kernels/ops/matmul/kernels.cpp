#include "kernels/ops/matmul/kernels.hpp"

#include "kernels/ops/layout/kernels.hpp"
#include "kernels/ops/matmul/cpu.hpp"

namespace vkdrift {
namespace {

Launch launch_of(std::string shader, const MatmulTask& task, std::size_t invocations) {
  const MatmulGeometry& geometry = task.geometry;
  const std::size_t bias_steps =
      (geometry.bias.column_stride != 0 ? 1 : 0) + (geometry.bias.row_stride != 0 ? 2 : 0);
  Launch launch{.shader = std::move(shader),
                .arithmetic = task.accumulator,
                .invocations = invocations,
                .workgroup_size = task.workgroup_size,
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
  if (task.is_partial) {
    launch.defines["PARTIAL"] = "1";
    return launch;
  }
  constexpr std::array activations{"NONE", "RELU", "RELU6"};
  launch.defines["ACTIVATION"] = activations[static_cast<std::size_t>(geometry.activation)];
  if (geometry.has_bias) launch.defines["BIAS"] = "1";
  return launch;
}

Launch tiled_launch(const MatmulTask& task, std::size_t products) {
  const MatmulGeometry& geometry = task.geometry;
  const Tiling& tile = task.tile;
  const std::size_t tiles = products * ceil_div(geometry.m, tile.m) * ceil_div(geometry.n, tile.n);
  const bool cooperates = task.program == Program::cooperative;
  Launch launch = launch_of("matmul/tiled.comp", task, tiles * task.workgroup_size);
  const auto define = [&](const char* name, std::size_t size) {
    launch.defines[name] = std::to_string(size) + "u";
  };
  if (task.prefetches()) {
    launch.shader = cooperates ? "matmul/cooperative.comp" : "matmul/prefetch.comp";
    define("BLOCK_M", tile.block_m);
    define("BLOCK_N", tile.block_n);
  } else {
    define("BLOCK", tile.block_m);
  }
  if (cooperates) {
    define("SIDE", task.matrices.side);
    define("SUBGROUP_SIZE", task.matrices.subgroup_size);
  }
  launch.array_sizes = {{"tile_m", tile.m}, {"tile_n", tile.n}, {"tile_k", tile.k}};
  if (task.program != Program::tiled) {
    const std::size_t lanes = cooperates ? 8 : 4;
    if (!geometry.transpose_a && geometry.k % lanes == 0) launch.defines["A_VECTORS"] = "1";
    if (!geometry.transpose_b && geometry.n % lanes == 0) launch.defines["B_VECTORS"] = "1";
  }
  return launch;
}

Launch product_launch(const MatmulTask& task) {
  const MatmulGeometry& geometry = task.geometry;
  const std::size_t products = task.slices() * geometry.batches();
  const std::size_t rows = products * geometry.m;
  if (task.program == Program::naive)
    return launch_of("matmul/naive.comp", task, rows * geometry.n);
  if (task.program == Program::reduce)
    return launch_of("matmul/reduce.comp", task, rows * geometry.n * task.workgroup_size);
  if (task.program != Program::vector_matrix) return tiled_launch(task, products);
  Launch launch = launch_of("matmul/vector_matrix.comp", task,
                            rows * round_up(geometry.n, task.workgroup_size));
  launch.array_sizes = {{"tile_k", task.tile.k}};
  return launch;
}

}  // namespace

std::size_t MatmulTask::longest_slice(const Limits& limits) const {
  constexpr std::size_t exit_tests = 4;
  switch (program) {
    case Program::naive:
      return loop_budget;
    case Program::reduce:
      return loop_budget * workgroup_size;
    case Program::vector_matrix:
      return tile.k * (loop_budget / (tile.k + ceil_div(tile.k, workgroup_size) + exit_tests));
    default:
      break;
  }
  if (prefetches() && !limits.cuts_loops_short) return round_up(loop_budget, tile.k);
  // As if the driver unrolled nothing.
  const std::size_t loads = ceil_div((tile.m + tile.n) * tile.k / 4, workgroup_size) + 1;
  const std::size_t per_step =
      tile.block_m * tile.block_n / 4 + (tile.block_m + tile.block_n) / 2 + exit_tests;
  const std::size_t per_tile =
      prefetches() ? tile.k * per_step + 8 * loads : tile.k / 4 * per_step + loads;
  return tile.k * std::max<std::size_t>(loop_budget / (per_tile + exit_tests), 1);
}

Kernel product_kernel(const MatmulTask& task) {
  Launch launch = product_launch(task);
  if (task.geometry.transpose_a) launch.defines["TRANSPOSE_A"] = "1";
  if (task.geometry.transpose_b) launch.defines["TRANSPOSE_B"] = "1";
  return {.vulkan = std::move(launch), .cpu = product_call(task)};
}

Kernel finish_kernel(const MatmulTask& task) {
  MatmulTask last = task;
  last.is_partial = false;
  last.first_k = last.end_k = 0;
  last.accumulator = carrier_of(task.accumulator);
  last.workgroup_size = 128;
  return {.vulkan = launch_of("matmul/finish.comp", last, task.geometry.outputs()),
          .cpu = finish_call(last)};
}

}  // namespace vkdrift
