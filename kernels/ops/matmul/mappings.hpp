#pragma once

#include <variant>

#include "kernels/ops/matmul/kernels.hpp"

// The ways to spread a product over invocations, and their parameters.

namespace vkdrift::matmul {

enum class Accumulator : std::uint8_t { automatic, f32, f16 };

constexpr std::array<std::string_view, 3> accumulator_names{"auto", "f32", "f16"};
constexpr Parameter accumulator{
    .name = "accumulator",
    .summary = "the format of float products and sums; auto is the precision's",
    .choices = accumulator_names,
    .on_cpu = true,
    .is_tuned = false};
constexpr Parameter constants = constants_parameter(ConstantForm::literal);

constexpr Parameter tile_parameter(std::string_view name, std::string_view summary,
                                   std::int64_t fallback) {
  return {.name = name, .summary = summary, .fallback = fallback, .low = 4, .high = 1024};
}

constexpr Parameter tile_m = tile_parameter("tile_m", "a workgroup's rows", 32);
constexpr Parameter tile_n = tile_parameter("tile_n", "a workgroup's columns", 32);
constexpr Parameter tile_k = tile_parameter("tile_k", "terms in shared memory at once", 32);
constexpr Parameter row_tile_k = tile_parameter(tile_k.name, tile_k.summary, 128);
constexpr Parameter block{.name = "block",
                          .summary = "an invocation's rows and columns, in fours",
                          .fallback = 4,
                          .low = 4,
                          .high = 8};
// Larger blocks are faster on large matrices, but take lavapipe seconds to compile.
constexpr Parameter medium_tile_m = tile_parameter(tile_m.name, tile_m.summary, 64);
constexpr Parameter medium_tile_n = tile_parameter(tile_n.name, tile_n.summary, 64);
constexpr Parameter short_tile_k = tile_parameter(tile_k.name, tile_k.summary, 8);
constexpr Parameter block_m{"block_m", "an invocation's rows, in fours", 4, 4, 16};
constexpr Parameter block_n{"block_n", "an invocation's columns, in fours", 8, 4, 16};
constexpr Parameter large_tile_m = tile_parameter(tile_m.name, tile_m.summary, 128);
constexpr Parameter large_tile_n = tile_parameter(tile_n.name, tile_n.summary, 128);
constexpr Parameter matrices_m{"matrices_m", "a subgroup's matrices down", 4, 1, 8};
constexpr Parameter matrices_n{"matrices_n", "a subgroup's matrices across", 4, 1, 8};
constexpr Parameter columns{"columns", "a workgroup's columns", 4, 1, 32};
constexpr Parameter part{.name = "part",
                         .summary = "the terms that an invocation takes at once, in fours",
                         .fallback = 16,
                         .low = 4,
                         .high = 32};
constexpr Parameter slice_length{.name = "slice_length",
                                 .summary = "terms per workgroup",
                                 .fallback = 128,
                                 .low = 4,
                                 .high = 1 << 20};

using Mapped = std::variant<Mapping, Declined>;
using Mapper = Mapped (*)(const PlanRequest&, const MatmulGeometry&);

Mapped invocation_per_element(const PlanRequest& request, const MatmulGeometry& geometry);
Mapped workgroup_per_element(const PlanRequest& request, const MatmulGeometry& geometry);
Mapped workgroup_per_row(const PlanRequest& request, const MatmulGeometry& geometry);
/// For a transposed b.
Mapped workgroup_per_columns(const PlanRequest& request, const MatmulGeometry& geometry);
Mapped scalar_blocks(const PlanRequest& request, const MatmulGeometry& geometry);
Mapped vector_blocks(const PlanRequest& request, const MatmulGeometry& geometry);
Mapped prefetched_blocks(const PlanRequest& request, const MatmulGeometry& geometry);
Mapped matrix_blocks(const PlanRequest& request, const MatmulGeometry& geometry);

}  // namespace vkdrift::matmul
