#include "kernels/ops/reduce/kernels.hpp"

#include <bit>
#include <cmath>

#include "kernels/ops/binary/kernels.hpp"
#include "kernels/ops/layout/kernels.hpp"
#include "kernels/ops/op.hpp"
#include "kernels/ops/reduce/geometry.hpp"

namespace vkdrift {
namespace {

// A staged window follows the shape, so any other form would take a pipeline per shape.
constexpr Parameter staged_constants = constants_parameter(ConstantForm::uniform);
constexpr Parameter tuned_constants = constants_parameter(ConstantForm::literal);
constexpr Parameter staged_workgroup_size = workgroup_size_parameter(64);
constexpr Parameter tuned_workgroup_size = workgroup_size_parameter(128);
constexpr Parameter vectors{.name = "vectors",
                            .summary = "groups of four terms per invocation",
                            .fallback = 32,
                            .high = 256};

enum class Method : std::uint8_t { staged, unfused, fused, sum_first, tree, subgroup, compensated };

/// A plan under construction that takes x, stage by stage, to the output.
class ReducePlan {
 public:
  ReducePlan(const Reduction& reduction, const PlanRequest& request)
      : reduction_(reduction),
        request_(request),
        geometry_(reduction, request.problem),
        plan_(request.limits, request.choice<ConstantForm>(staged_constants)),
        current_(request.add_input(plan_, "x")),
        output_(request.add_output(plan_)),
        stage_{.fold = reduction.fold,
               .smallest = reduction.smallest,
               .arithmetic = reduction.arithmetic(plan_.type(current_).dtype, request.precision),
               .outputs = geometry_.outputs,
               .extent = geometry_.length,
               .workgroup_size = request.param(staged_workgroup_size)} {}

  Plan build(Method method) {
    if (geometry_.length == 0) {
      fill_with_identity();
    } else if (method >= Method::tree) {
      add_tuned_stages(method);
    } else {
      if (method == Method::unfused) divide_by_length();
      if (method == Method::fused) stage_.term_scale = static_cast<float>(1 / length());
      add_staged_windows(method == Method::sum_first);
    }
    return plan_.finish();
  }

 private:
  [[nodiscard]] double length() const { return static_cast<double>(geometry_.length); }

  [[nodiscard]] double identity(DType dtype) const {
    if (reduction_.divides) return NAN;
    if (!reduction_.selects()) return reduction_.fold == Fold::product ? 1 : 0;
    if (dtype == DType::boolean) return reduction_.smallest ? 1 : 0;
    if (dtype == DType::i32) return reduction_.smallest ? INT32_MAX : INT32_MIN;
    return reduction_.smallest ? HUGE_VAL : -HUGE_VAL;
  }

  void fill_with_identity() {
    const TensorType output = plan_.type(output_);
    const ViewId value = plan_.constant("identity", output.dtype, identity(output.dtype));
    plan_.add("fill", {reading(value), writing(output_)}, tile_kernel(output));
  }

  /// The divisor is a tensor like any other, so half storage rounds it, or turns it into infinity.
  void divide_by_length() {
    const DType storage = request_.precision.storage;
    const ViewId divisor = plan_.constant("divisor", storage, length());
    divide(divisor, plan_.scratch("quotients", {storage, plan_.type(current_).shape}));
  }

  void divide(ViewId divisor, ViewId quotients) {
    const Shape shape = plan_.type(quotients).shape;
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
    const ViewId rows = plan_.scratch("rows", {dtype, {geometry_.outputs, geometry_.length}});
    plan_.add("transpose", {reading(current_), writing(rows)},
              strided_copy_kernel(geometry_.rows, dtype));
    current_ = rows;
  }

  void add_staged_windows(bool divides_last) {
    if (geometry_.inner != 1) transpose_to_rows();
    const ViewId output = output_;
    if (divides_last) output_ = plan_.scratch("sums", plan_.type(output));
    while (current_ != output_) {
      stage_.window = staged_window(stage_.extent);
      add_stage(staged_kernel(stage_), request_.precision.storage);
    }
    if (divides_last) divide(plan_.constant("divisor", DType::f32, length()), output);
  }

  void add_tuned_stages(Method method) {
    if (method == Method::tree ? geometry_.inner != 1 : !geometry_.inner) {
      transpose_to_rows();
    } else {
      stage_.inner = geometry_.inner.value_or(1);
    }
    // An integer sum is exact as it is.
    if (method == Method::compensated && is_float(stage_.arithmetic)) {
      stage_.fold = Fold::compensated_sum;
      stage_.arithmetic = DType::f32;
    }
    // A power of two keeps a mean's sums in range and rounds nothing. The last stage corrects it.
    const auto power = static_cast<double>(std::bit_ceil(geometry_.length));
    if (reduction_.divides) stage_.term_scale = static_cast<float>(1 / power);
    const Meeting meeting = method == Method::subgroup ? Meeting::subgroups : Meeting::tree;
    while (current_ != output_) {
      const bool is_shared = choose_tuned_window(method);
      if (reduction_.divides && stage_.is_last())
        stage_.result_scale = static_cast<float>(power / length());
      add_stage(is_shared ? shared_kernel(meeting) : columns_kernel(stage_), DType::f32);
      stage_.arithmetic = carrier_of(stage_.arithmetic);
    }
  }

  [[nodiscard]] Kernel shared_kernel(Meeting meeting) const {
    return stage_.inner > 1 ? strips_kernel(stage_) : rows_kernel(stage_, meeting);
  }

  /// Returns whether several invocations should share each window.
  bool choose_tuned_window(Method method) {
    constexpr std::size_t serial_window = 64;
    stage_.workgroup_size = request_.param(tuned_workgroup_size);
    const bool is_cpu_columns = stage_.inner > 1 && request_.limits.backend == BackendKind::cpu;
    if (method != Method::tree && (is_cpu_columns || stage_.extent <= serial_window)) {
      stage_.window = stage_.extent <= 2 * serial_window ? stage_.extent : serial_window;
      return false;
    }
    stage_.window = 4 * request_.param(vectors) * stage_.sharers();
    if (stage_.inner > 1) return true;
    // A row too short to keep the whole workgroup loading gets a smaller one.
    const std::size_t busy = std::max<std::size_t>(std::bit_ceil(stage_.extent) / 16, 32);
    stage_.workgroup_size = std::min(stage_.workgroup_size, busy);
    return true;
  }

  /// The last stage writes the output, and the others scratch, floats in `float_scratch`.
  void add_stage(Kernel kernel, DType float_scratch) {
    const std::string label = "stage " + std::to_string(++stages_);
    const bool has_floats = is_float(plan_.type(output_).dtype);
    const TensorType partial{has_floats ? float_scratch : DType::i32,
                             {stage_.outputs, stage_.next_extent()}};
    const ViewId results = stage_.is_last() ? output_ : plan_.scratch(label, partial);
    std::vector<Binding> bindings{reading(current_), writing(results)};
    current_ = results;
    if (stage_.fold == Fold::position) {
      if (!stage_.is_last()) {
        current_ = plan_.scratch(label + " keys", partial);
        bindings.push_back(writing(current_));
      }
      if (!stage_.is_first) bindings.push_back(reading(positions_));
      positions_ = results;
      stage_.smallest = false;
    }
    plan_.add(label, std::move(bindings), std::move(kernel));
    if (!has_floats) stage_.arithmetic = DType::i32;
    stage_.extent = stage_.next_extent();
    stage_.term_scale = 1;
    stage_.is_first = false;
  }

  const Reduction& reduction_;
  const PlanRequest& request_;
  ReduceGeometry geometry_;
  PlanBuilder plan_;
  ViewId current_;
  ViewId output_;
  ViewId positions_ = 0;
  Stage stage_;
  int stages_ = 0;
};

}  // namespace

std::vector<Variant> reduce_variants(const Reduction& reduction) {
  std::vector<Variant> variants;
  const auto add = [&](Method method, std::string_view name, std::string_view summary) {
    variants.push_back(
        {.name = name,
         .summary = summary,
         .parameters = method >= Method::tree
                           ? std::vector{tuned_workgroup_size, vectors, tuned_constants}
                           : std::vector{staged_workgroup_size, staged_constants},
         .build =
             [reduction, method](const PlanRequest& request) {
               return ReducePlan(reduction, request).build(method);
             },
         .is_hazard = method == Method::sum_first});
  };
  if (reduction.divides) {
    add(Method::unfused, "unfused", "divides by a scalar tensor, then sums in stages");
    add(Method::fused, "fused", "sums in stages, with the reciprocal inside the first");
  } else {
    add(Method::staged, "staged", "serial windows of about the length's square root, in stages");
  }
  add(Method::tree, "tree", "a workgroup per row, halving in shared memory");
  add(Method::subgroup, "subgroup", "tuned: subgroup operations, on the CPU vectors");
  if (reduction.fold == Fold::sum)
    add(Method::compensated, "compensated", "tuned, and carries the error of each addition");
  if (reduction.divides)
    add(Method::sum_first, "sum-first", "sums in stages, and divides the stored sum");
  return variants;
}

}  // namespace vkdrift
