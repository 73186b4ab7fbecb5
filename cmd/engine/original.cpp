#include "cmd/engine/original.hpp"

#include <fmt/core.h>

#include "cmd/inspect/defects.hpp"

namespace vkdrift {
namespace {

Finding mismatch_of(Finding::Kind kind, const std::string& output, const Drift& drift) {
  const WorstElement worst = drift.worst.value_or(WorstElement());
  return {kind,
          output,
          drift.mismatches,
          drift.elements,
          fmt::format("worst at {}: got {:.9g}, want {:.9g}", format_shape(worst.index), worst.got,
                      worst.want),
          drift.max_finite_ulp};
}

/// Empty where all that is not finite was only passed on.
std::string first_non_finite(const interpreter::Interpretation& run, const std::string& output,
                             const Tensor& got) {
  const interpreter::Elements elements = run.elements(run.plan().output(output));
  for (std::size_t i = 0; is_float(got.dtype()) && i < got.count(); ++i) {
    if (std::isfinite(got.get(i))) continue;
    const interpreter::Element element = elements[i];
    const bool is_by_shader =
        std::isnan(got.get(i)) ? std::isnan(element.rounded) : !std::isfinite(element.rounded);
    if (is_by_shader && element.marks.event < interpreter::Event::nan) continue;
    return fmt::format(
        "{} in element {} of '{}', {}", std::isnan(got.get(i)) ? "a NaN" : "an infinity", i, output,
        is_by_shader ? "at " + source_place(run.sites()[element.marks.event_site]).label()
                     : "where the shader gives none");
  }
  return "";
}

}  // namespace

bool is_original(const Trial& trial) {
  const std::optional<Captured>& captured = trial.source->captured;
  return captured && trial.variant == captured->original.variant &&
         trial.params == captured->original.params && trial.precision == f32_precision &&
         !trial.emulation.behaviours.any();
}

bool has_captured_subgroups(const Trial& trial, const interpreter::Interpretation& run) {
  const std::optional<Captured>& captured = trial.source->captured;
  return std::ranges::all_of(run.programs(), [&](const interpreter::Program* program) {
    return !captured || !program->subgroup_site || program->lanes == captured->subgroup_size;
  });
}

Original::Original(const Trial& trial, const NamedTensors& inputs, Interpreter& interpreter) {
  const std::optional<Captured>& captured = trial.source->captured;
  if (!captured) throw std::logic_error("the case is no capture");
  PlanResult planned = captured->original.variant->plan(
      {trial.source->problem, f32_precision, captured->original.params, interpreter.limits()});
  if (const auto* declined = std::get_if<Declined>(&planned))
    throw interpreter::Uninterpretable(declined->reason);
  plan_ = std::get<Plan>(std::move(planned));
  run_ = interpreter.interpret(plan_, inputs, {.subgroup_size = captured->subgroup_size});
  run_->run();
  if (!run_->is_whole()) throw interpreter::Uninterpretable(run_->coverage().obstacle);
}

void compare_replay(const Case& source, Execution& replay, ThreadPool& pool, Row& row) {
  if (!source.captured || !row.captured) return;
  row.captured->same_bytes = std::ranges::all_of(source.captured->outputs, [&](const auto& output) {
    return same_bytes(output.second.make(0, pool).bytes(),
                      replay.read(replay.plan().output(output.first)).bytes());
  });
}

void judge_program(const Captured& captured, const interpreter::Interpretation& run,
                   const Workload& exact, ThreadPool& pool, Row& row) {
  if (!row.captured) return;
  CapturedRow& result = *row.captured;
  const auto badness = [](const Drift& drift) { return std::pair(drift.is_wrong(), drift.nmse); };
  for (std::size_t i = 0; i < exact.outputs().size(); ++i) {
    const std::string& name = exact.outputs()[i].name;
    const Tensor got = captured.outputs.at(name).make(0, pool);
    const Drift drift = exact.check(got, i);
    if (!result.drift || badness(drift) > badness(*result.drift)) result.drift = drift;
    if (drift.is_wrong())
      row.findings.push_back(mismatch_of(Finding::Kind::wrong_in_program, name, drift));
    if (result.non_finite.empty()) result.non_finite = first_non_finite(run, name, got);
    // Clearing a tensor is all that some dispatches are for.
    if (drift.max_abs == 0 && same_bytes(got.bytes(), Tensor::filled(got.type(), 0).bytes()))
      std::erase_if(row.findings, [&](const Finding& one) {
        return one.kind == Finding::Kind::zeros_pass && one.subject == name;
      });
  }
  if (!result.non_finite.empty())
    row.findings.push_back(
        {.kind = Finding::Kind::non_finite_in_program, .place = result.non_finite});
}

bool have_same_data(const Case& one, const Case& other, const Plan& plan) {
  const auto types_of_outputs = [](const Case& source) {
    return transformed(source.problem.outputs,
                       [](const Output& output) { return std::pair(output.name, output.type); });
  };
  if (!one.captured || !other.captured || one.problem.inputs != other.problem.inputs ||
      types_of_outputs(one) != types_of_outputs(other))
    return false;
  const std::set<std::string_view> unread = plan.unread_inputs();
  // A capture names its files by their contents.
  return std::ranges::all_of(one.inputs, [&](const auto& input) {
    return unread.contains(input.first) ||
           input.second.file().filename() == other.inputs.at(input.first).file().filename();
  });
}

bool runs_same_shaders(const Plan& one, const Plan& other) {
  return std::ranges::equal(one.passes, other.passes, [](const Pass& a, const Pass& b) {
    const auto* first = std::get_if<Dispatch>(&a.work);
    const auto* second = std::get_if<Dispatch>(&b.work);
    if (first == nullptr || second == nullptr) return first == second;
    return *first->shader.own == *second->shader.own &&
           first->shader.specialisation == second->shader.specialisation;
  });
}

std::string changed_input_of(const StoredInputs& inputs) {
  for (const auto& [name, hash] : inputs.hashes) {
    const std::filesystem::path file = inputs.made_for.source->inputs.at(name).file();
    if (file.parent_path().filename() == "data" && file.stem().string().size() == hash.size() &&
        file.stem() != hash)
      return name;
  }
  return "";
}

void hold_to_old_capture(const Workload& old, std::span<const Tensor> outputs, Row& row) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Drift drift = old.check(outputs[i], i);
    if (drift.is_wrong())
      return row.findings.push_back(
          mismatch_of(Finding::Kind::unlike_old_capture, old.outputs()[i].name, drift));
  }
}

}  // namespace vkdrift
