#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "kernels/plan/limits.hpp"
#include "kernels/plan/plan.hpp"

namespace vkdrift {

/// How sizes reach a shader. shaders/include/constants.glsl has the other side.
enum class ConstantForm : std::uint8_t { literal, global_const, spec, uniform };

inline constexpr std::array<std::string_view, 4> constant_form_names{"literal", "const", "spec",
                                                                     "uniform"};

enum class Storage : std::uint8_t { buffer, image };

/// A one-dimensional dispatch of a built-in shader.
struct Launch {
  std::string shader;
  DType arithmetic = DType::f32;  ///< the shader's `value` type
  std::size_t invocations = 0;
  std::size_t workgroup_size = 64;
  Defines defines;
  Arguments arguments;
  /// Both travel in the plan's ConstantForm. The compiler knows the first in every form.
  std::map<std::string, std::size_t> array_sizes;
  std::map<std::string, std::size_t> loop_sizes;
  bool shows_driver = false;  ///< as in ShaderId
};

/// One algorithm for each back end. A variant describes its passes once, in kernels.
struct Kernel {
  Launch vulkan;
  HostCall cpu;
};

class PlanBuilder {
 public:
  explicit PlanBuilder(const Limits& limits, ConstantForm form = ConstantForm::literal)
      : limits_(limits), form_(form) {}

  /// Goes on from a finished Plan.
  PlanBuilder(const Limits& limits, Plan plan)
      : limits_(limits), form_(ConstantForm::literal), plan_(std::move(plan)) {}

  ViewId input(std::string name, TensorType type);
  ViewId constant(std::string name, DType dtype, double value);
  ViewId scratch(std::string name, TensorType type);
  /// Scratch in the 2×2 block layout. An image is as wide as a row of texels if the device allows.
  ViewId packed(std::string name, TensorType type, Storage storage);
  ViewId output(TensorType type, std::string name = "output");

  /// For any other layout, and for views that share an allocation.
  ViewId view(View view, std::optional<ViewId> beside = {}) {
    return plan_.add(std::move(view), beside);
  }

  /// The Plan so far, for what no method sets.
  Plan& draft() { return plan_; }

  /// A copy, since adding a view moves the others.
  [[nodiscard]] TensorType type(ViewId id) const { return plan_.views.at(id).type; }

  [[nodiscard]] BackendKind backend() const { return limits_.backend; }

  /// The phase of the passes that follow. It starts as Phase::op.
  void enter(Phase phase) { phase_ = phase; }

  /// Adds the half of a kernel that belongs to the back end, unless it has no invocations.
  void add(std::string label, std::vector<Binding> bindings, Kernel kernel);

  void zero(std::string label, ViewId view);
  void add_pass(std::string label, std::vector<Binding> bindings, Work work);

  /// Checks the Plan and gives it away.
  Plan finish();

 private:
  /// Tells the shader each binding's format, as shaders/include/tensors.glsl expects, and folds
  /// the workgroups into two dimensions where one is too short.
  [[nodiscard]] Dispatch to_dispatch(Launch launch, const std::vector<Binding>& bindings) const;

  Limits limits_;
  ConstantForm form_;
  Plan plan_;
  Phase phase_ = Phase::op;
};

}  // namespace vkdrift
