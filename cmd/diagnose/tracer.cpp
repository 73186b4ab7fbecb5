#include "cmd/diagnose/explain.hpp"

#include <fmt/core.h>
#include <algorithm>
#include "cmd/diagnose/shader_twins.hpp"
#include "cmd/diagnose/trace.hpp"
#include "cmd/engine/inputs.hpp"
#include "cmd/engine/step_checks.hpp"
#include "cmd/judge/element.hpp"
#include "kernels/ops/chain/steps.hpp"

namespace vkdrift {

namespace {

/// Follows the device with the same passes on the CPU in f32: once on the device's own tensors, to
/// see what a pass adds, and once on their own, to see what it inherits.
class Tracer {
 public:
  Tracer(const Trial& trial, Backend& backend, ThreadPool& pool)
      : trial_(trial),
        pool_(pool),
        plan_(std::get<Plan>(plan_for(trial, backend.limits()))),
        inputs_(trial, pool_, plan_.conversions),
        twin_(twin_plan(backend.limits())),
        execution_(backend.prepare(plan_, inputs_.tensors)) {
    if (trial.variant->is_own)
      shader_twins_.emplace(plan_, inputs_.tensors, backend.limits(), pool);
  }

  Explanation trace() {
    Explanation explanation;
    for (ViewId id = 0; id < plan_.views.size(); ++id) {
      const Tensor held = execution_->read_memory(id);
      Tensor& ideal = ideal_.emplace_back(widened(held));
      if (plan_.views[id].role != Role::constant || plan_.views[id].type.count() != 1 ||
          held.count() != 1)
        continue;
      ideal.set(0, twin_.views[id].constant);
      signs_.look_at_constant(twin_.views[id], held.get(0));
    }
    const Steps none;
    const Steps& steps = plan_.checkpoints.empty() ? none : trial_.source->chain->steps();
    const ReferenceRequest request{
        trial_.source->problem, trial_.precision, inputs_.tensors, pool_, 0, trial_.standard};
    StepJudge judge(steps, request, *execution_);
    ChainWalk ideal(steps, request);
    for (std::size_t i = 0; i < plan_.passes.size(); ++i) {
      explanation.passes.push_back(trace_pass(i));
      while (const auto judged = judge.next(i + 1))
        explanation.steps.push_back(trace_step(*judged, ideal.next()));
    }
    explanation.findings = signs_.sentences();
    return explanation;
  }

 private:
  /// Without emulation, and in f32 arithmetic where that has the same passes.
  [[nodiscard]] Plan twin_plan(const Limits& limits) const {
    const auto in = [&](Precision precision) {
      return trial_.variant->plan(
          {trial_.source->problem, precision, trial_.params, emulated(limits, trial_.emulation)});
    };
    PlanResult wide =
        in(trial_.precision == f16_precision ? f16_storage_precision : trial_.precision);
    Plan* plan = std::get_if<Plan>(&wide);
    const bool is_alike = plan != nullptr && plan->passes.size() == plan_.passes.size() &&
                          plan->views.size() == plan_.views.size();
    return is_alike ? std::move(*plan) : std::get<Plan>(in(trial_.precision));
  }

  /// False for a user's shader.
  bool run_twin(const Pass& pass, const std::vector<Tensor*>& tensors) {
    if (std::holds_alternative<ZeroFill>(pass.work)) {
      std::fill(tensors[0]->bytes().begin(), tensors[0]->bytes().end(), std::byte{});
    } else if (pass.twin) {
      pass.twin(tensors, pool_);
    }
    return pass.twin || std::holds_alternative<ZeroFill>(pass.work);
  }

  StageTrace trace_pass(std::size_t index) {
    const Pass& pass = twin_.passes[index];
    std::vector<Tensor> local;
    local.reserve(pass.bindings.size());
    std::vector<Tensor*> local_bindings;
    std::vector<Tensor*> ideal_bindings;
    StageTrace given;
    for (const Binding& use : pass.bindings) {
      local_bindings.push_back(&local.emplace_back(widened(execution_->read_memory(use.view))));
      ideal_bindings.push_back(&ideal_[use.view]);
      const StageTrace before =
          trace_of("", use.reads ? logical_values(plan_.views[use.view], local.back())
                                 : std::vector<double>{});
      given.nans += before.nans;
      given.infinities += before.infinities;
    }
    if (shader_twins_) shader_twins_->run_pass(index, *execution_);
    execution_->run_pass(index);
    const bool has_twin = run_twin(pass, local_bindings);
    knows_ideal_ = knows_ideal_ && run_twin(pass, ideal_bindings);

    auto written = std::ranges::find_if(pass.bindings, [](Binding use) { return use.writes; });
    // A user's shader may not say which scratch buffers it only reads. Results tend to come last.
    for (auto later = written; !has_twin && later != pass.bindings.end(); ++later) {
      if (later->writes && plan_.views[written->view].role != Role::output) written = later;
    }
    if (written == pass.bindings.end()) return {pass.label};
    const View& view = plan_.views[written->view];
    const Tensor memory = execution_->read_memory(written->view);
    const std::vector<double> got = logical_values(view, memory);
    std::vector<double> right;
    StageTrace trace = trace_of(pass.label, got);
    if (has_twin) {
      right = logical_values(view, local[written - pass.bindings.begin()]);
      trace.added = largest_difference(got, right);
      if (knows_ideal_)
        trace.inherited = largest_difference(right, logical_values(view, ideal_[written->view]));
    }
    if (auto exact = shader_twins_ ? shader_twins_->local(written->view, got) : std::nullopt) {
      if (!has_twin) trace.added = largest_difference(got, right = *std::move(exact));
      if (const auto ideal = shader_twins_->ideal(written->view, right); ideal && !knows_ideal_)
        trace.inherited = largest_difference(right, *ideal);
    }
    signs_.look_at_pass(pass.label, view, memory, got, right, given);
    signs_.look_at_padding(pass.label, view, memory);
    return trace;
  }

  /// Against the ops' references, which do not share a kernel's mistakes as a twin does.
  StageTrace trace_step(const StepJudge::Judged& judged, const std::vector<Expectation>& ideal) {
    const Step& step = judged.step;
    std::vector<double> got(judged.values.count());
    judged.values.read(0, got);
    StageTrace trace =
        trace_of(fmt::format("{} = {}, {}", step.name, step.op->name, step.variant->name), got);
    trace.added = largest_difference(got, judged.right);
    trace.inherited = largest_difference(judged.right, transformed(ideal, &Expectation::value));
    trace.is_beyond_bound = judged.drift.is_wrong();
    if (const auto& worst = judged.drift.worst; worst && trace.is_beyond_bound)
      signs_.add("step", fmt::format("The first step to go wrong is '{}': for the values that it "
                                     "was given, {} at {} should be {:.7g}, and is {:.7g}.",
                                     step.name, step.op->name, format_shape(worst->index),
                                     worst->want, worst->got));
    return trace;
  }

  const Trial& trial_;
  ThreadPool& pool_;
  Plan plan_;
  StoredInputs inputs_;
  Plan twin_;
  std::unique_ptr<Execution> execution_;
  std::optional<ShaderTwins> shader_twins_;
  std::vector<Tensor> ideal_;
  bool knows_ideal_ = true;
  FirstSigns signs_;
};

}  // namespace

Explanation trace_passes(const Trial& trial, Backend& backend, ThreadPool& pool) {
  return Tracer(trial, backend, pool).trace();
}

}  // namespace vkdrift
