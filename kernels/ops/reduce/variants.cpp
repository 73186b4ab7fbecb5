#include "kernels/ops/reduce/variants.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

#include "kernels/ops/binary/kernels.hpp"
#include "kernels/ops/layout/kernels.hpp"
#include "kernels/ops/op.hpp"
#include "kernels/ops/reduce/geometry.hpp"
#include "kernels/ops/reduce/kernels.hpp"
#include "kernels/ops/reduce/windows.hpp"

namespace vkdrift {
namespace {

constexpr Parameter staged_workgroup_size = workgroup_size_parameter(64);
constexpr Parameter tuned_workgroup_size = workgroup_size_parameter(128);
constexpr Parameter vectors{.name = "vectors",
                            .summary = "four-element vectors per invocation along a row",
                            .fallback = 32,
                            .high = 256};

/// A plan under construction that takes x, stage by stage, to the output.
class MeanPlan {
 public:
  explicit MeanPlan(const PlanRequest& request)
      : request_(request),
        geometry_(request.problem),
        plan_(request.limits),
        current_(request.add_input(plan_, "x")),
        output_(request.add_output(plan_)),
        stage_{.arithmetic = request.precision.float_arithmetic({plan_.type(current_).dtype}),
               .outputs = geometry_.outputs,
               .extent = geometry_.length,
               .workgroup_size = request.param(staged_workgroup_size)} {}

  Plan unfused() {
    if (geometry_.length == 0) return mean_of_nothing();
    divide_by_length();
    return sum_in_windows();
  }

  Plan fused() {
    if (geometry_.length == 0) return mean_of_nothing();
    stage_.term_scale = static_cast<float>(1 / length());
    return sum_in_windows();
  }

  Plan tuned() {
    if (geometry_.length == 0) return mean_of_nothing();
    if (!geometry_.inner) transpose_to_rows();
    stage_.inner = geometry_.inner.value_or(1);
    // A power of two keeps the sums in range and rounds nothing. The last stage corrects it.
    const auto power = static_cast<double>(std::bit_ceil(geometry_.length));
    stage_.term_scale = static_cast<float>(1 / power);
    while (current_ != output_) {
      const bool along_rows = choose_tuned_window();
      if (stage_.windows() == 1) stage_.result_scale = static_cast<float>(power / length());
      add_stage(along_rows ? subgroup_rows_kernel(stage_) : columns_kernel(stage_), DType::f32);
      stage_.arithmetic = DType::f32;
    }
    return plan_.finish();
  }

 private:
  [[nodiscard]] double length() const { return static_cast<double>(geometry_.length); }

  Plan mean_of_nothing() {
    const BufferId nan = plan_.constant("nan", request_.precision.storage, NAN);
    plan_.add("fill", {reading(nan), writing(output_)}, tile_kernel(plan_.type(output_)));
    return plan_.finish();
  }

  /// The divisor is a tensor like any other, so half storage rounds it, or turns it into infinity.
  void divide_by_length() {
    const DType storage = request_.precision.storage;
    const Shape shape = plan_.type(current_).shape;
    const BufferId divisor = plan_.constant("divisor", storage, length());
    const BufferId quotients = plan_.scratch("quotients", {storage, shape});
    plan_.add("divide", {reading(current_), reading(divisor), writing(quotients)},
              unpacked_binary_kernel({.formula = *find_named(binary_formulas, "div"),
                                      .arithmetic = stage_.arithmetic,
                                      .a = shape,
                                      .result = shape,
                                      .workgroup_size = stage_.workgroup_size}));
    current_ = quotients;
  }

  void transpose_to_rows() {
    const DType dtype = plan_.type(current_).dtype;
    const BufferId rows = plan_.scratch("rows", {dtype, {geometry_.outputs, geometry_.length}});
    plan_.add("transpose", {reading(current_), writing(rows)},
              strided_copy_kernel(geometry_.rows, dtype));
    current_ = rows;
  }

  Plan sum_in_windows() {
    if (geometry_.inner != 1) transpose_to_rows();
    while (current_ != output_) {
      stage_.window = staged_window(stage_.extent);
      add_stage(windows_kernel(stage_), request_.precision.storage);
    }
    return plan_.finish();
  }

  /// Returns whether a whole workgroup should share each window.
  bool choose_tuned_window() {
    constexpr std::size_t serial_window = 64;
    stage_.workgroup_size = request_.param(tuned_workgroup_size);
    if (stage_.inner > 1 || stage_.extent <= serial_window) {
      stage_.window = stage_.extent <= 2 * serial_window ? stage_.extent : serial_window;
      return false;
    }
    stage_.window = 4 * request_.param(vectors) * stage_.workgroup_size;
    // A row too short to keep the whole workgroup loading gets a smaller one.
    const std::size_t busy = std::max<std::size_t>(std::bit_ceil(stage_.extent) / 16, 32);
    stage_.workgroup_size = std::min(stage_.workgroup_size, busy);
    return true;
  }

  /// The last stage writes the output, and the others partial sums in `scratch_dtype`.
  void add_stage(Kernel kernel, DType scratch_dtype) {
    const std::string label = "sum " + std::to_string(++stages_);
    const BufferId sums =
        stage_.windows() == 1 ? output_ : plan_.scratch(label, {scratch_dtype, {stage_.results()}});
    plan_.add(label, {reading(current_), writing(sums)}, std::move(kernel));
    current_ = sums;
    stage_.extent = stage_.windows();
    stage_.term_scale = 1;
  }

  const PlanRequest& request_;
  ReduceGeometry geometry_;
  PlanBuilder plan_;
  BufferId current_;
  BufferId output_;
  Stage stage_;
  int stages_ = 0;
};

}  // namespace

std::vector<Variant> mean_variants() {
  return {{.name = "unfused",
           .summary = "divides by a scalar tensor, then sums in stages",
           .parameters = {staged_workgroup_size},
           .build = [](const PlanRequest& request) { return MeanPlan(request).unfused(); }},
          {.name = "fused",
           .summary = "sums in stages, with the reciprocal inside the first",
           .parameters = {staged_workgroup_size},
           .build = [](const PlanRequest& request) { return MeanPlan(request).fused(); }},
          {.name = "subgroup",
           .summary = "tuned: subgroup sums, on the CPU vectors, with f32 totals",
           .parameters = {tuned_workgroup_size, vectors},
           .build = [](const PlanRequest& request) { return MeanPlan(request).tuned(); }}};
}

}  // namespace vkdrift
