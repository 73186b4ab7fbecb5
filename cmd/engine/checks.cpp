#include "cmd/engine/checks.hpp"
#include "cmd/engine/step_checks.hpp"
#include "cmd/judge/verdict.hpp"
#include "kernels/tensor/hash.hpp"

#include <algorithm>
#include <map>

namespace vkdrift {

namespace {

using Kind = Finding::Kind;

constexpr std::size_t runs_for_range = 5;

void widen(std::array<double, 2>& range, double value) {
  range = {std::min(range[0], value), std::max(range[1], value)};
}

/// An element that was never written stays so.
Tensor converted_output(const Tensor& written, DType dtype) {
  Tensor values = written.converted(dtype);
  for (std::size_t i = 0; is_float(dtype) && i < values.count(); ++i) {
    if (written.is_poison(i))
      std::memcpy(&values.bytes()[i * size_of(dtype)], &format_of(dtype).poison.unwritten,
                  size_of(dtype));
  }
  return values;
}

class Checker {
 public:
  Checker(Execution& execution, const Plan& plan, const Workload& workload)
      : execution_(execution),
        plan_(plan),
        workload_(workload),
        ranges_(workload.outputs().size(), {{HUGE_VAL, 0}, {HUGE_VAL, 0}}) {}

  Checked check_runs(const CheckOptions& options) {
    Repeats& repeats = result_.repeats = {.runs = options.runs};
    // Hashing costs a pass over the output, and a single run has nothing to compare.
    hashes_ = options.runs > 1 || options.varies_poison || options.is_order_dependent;
    const Run first = observe();
    repeats.failing_runs = first.fails ? 1 : 0;
    for (std::size_t i = 1; i < options.runs; ++i)
      repeats.failing_runs += run_with({}).fails ? 1 : 0;
    repeats.distinct_outputs = fails_by_hash_.size();
    for (std::size_t i = options.runs; options.is_order_dependent && i < runs_for_range; ++i)
      run_with({});
    const std::vector<DriftRange> ranges = ranges_;
    if (options.varies_poison) look_for_stray_reads(first);
    look_for_changed_inputs();

    for (std::size_t i = 0; i < ranges.size(); ++i) {
      OutputRecord& output = result_.outputs[i];
      if (options.is_order_dependent || repeats.distinct_outputs > 1)
        output.drift.range = ranges[i];
      std::ranges::move(findings_of(output.drift, output.name),
                        std::back_inserter(result_.findings));
    }
    if (result_.findings.empty()) look_for_wrong_steps();
    if (!result_.findings.empty() && found_.empty()) look_for_wider_standard();
    for (const auto& entry : found_) result_.findings.push_back(entry.second);
    return std::move(result_);
  }

 private:
  struct Run {
    std::string hash;
    bool fails = false;
  };

  Run run_with(Poisons poisons) {
    execution_.reset(poisons);
    execution_.run();
    return observe();
  }

  Run observe() {
    Run run;
    std::vector<Tensor> outputs;
    for (std::size_t i = 0; i < workload_.outputs().size(); ++i) {
      const ViewId id = plan_.output(workload_.outputs()[i].name);
      Tensor& values = outputs.emplace_back(execution_.read(id));
      if (hashes_) run.hash += hash_of(values.bytes());
      if (values.dtype() != workload_.stored(i).dtype)
        values = converted_output(values, workload_.stored(i).dtype);
      run.fails |= look_for_lost_values(id, values);
    }
    const auto [judged, is_new] = fails_by_hash_.try_emplace(run.hash);
    for (std::size_t i = 0; is_new && i < outputs.size(); ++i)
      judged->second |= judge(i, std::move(outputs[i]));
    run.fails |= look_for_stray_writes() || judged->second;
    return run;
  }

  /// Whether an element is wrong.
  bool judge(std::size_t index, Tensor values) {
    const Drift drift = workload_.check(values, index);
    widen(ranges_[index].max_abs, drift.max_abs);
    widen(ranges_[index].rms, drift.rms);
    if (index == result_.outputs.size()) {
      result_.outputs.push_back({workload_.outputs()[index].name, drift});
      result_.values.push_back(std::move(values));
    } else if (drift.bound_used > result_.outputs[index].drift.bound_used) {
      result_.outputs[index].drift = drift;
      result_.values[index] = std::move(values);
    }
    return drift.is_wrong();
  }

  bool look_for_stray_writes() {
    bool found = false;
    for (ViewId id = 0; id < plan_.views.size(); ++id) {
      const StrayWrites strays = execution_.stray_writes(id);
      if (strays.count == 0) continue;
      found = true;
      const View& view = plan_.views[id];
      const Kind in_buffer = view.layout.has_no_gaps() ? Kind::stray_write : Kind::gap_write;
      add({plan_.allocation_of(id).image ? Kind::stray_texel : in_buffer, view.name, strays.count,
           view.memory_type().count(), std::to_string(strays.first)});
    }
    return found;
  }

  /// Whether the output follows `poisons`. A race changes it too, but then does not repeat itself.
  bool follows(Poisons poisons, const Run& first) {
    const Run run = run_with(poisons);
    return run.hash != first.hash && (run.fails || first.fails) &&
           run_with(poisons).hash == run.hash && run_with({}).hash == first.hash;
  }

  void look_for_stray_reads(const Run& first) {
    const bool leaves_gaps = std::ranges::any_of(
        result_.outputs, [](const OutputRecord& output) { return output.drift.unwritten > 0; });
    const bool has_gaps = std::ranges::any_of(plan_.views, [](const View& view) {
      return view.is_given() && view.memory_type().count() != view.type.count();
    });
    for (const Poison poison : {Poison::highest, Poison::lowest}) {
      if (follows({.zones = poison}, first)) add({has_gaps ? Kind::gap_read : Kind::stray_read});
      if (!leaves_gaps && follows({.contents = poison}, first)) add({Kind::stale_read});
    }
  }

  /// Converting to a whole number would hide a fraction, and to a bool anything but 0 and 1.
  bool look_for_lost_values(ViewId id, const Tensor& output) {
    const auto unpacking = std::ranges::find_if(plan_.passes, [&](const Pass& pass) {
      return pass.phase == Phase::unpack && pass.bindings.back().view == id;
    });
    const ViewId source = unpacking == plan_.passes.end() ? id : unpacking->bindings.front().view;
    if (is_float(output.dtype()) || plan_.views[source].type.dtype == output.dtype()) return false;
    const Tensor written = execution_.read(source);

    for (std::size_t i = 0; i < output.count(); ++i) {
      const double value = written.get(i);
      if (value == output.get(i)) continue;
      add({.kind = Kind::lost_value,
           .subject = plan_.views[id].name,
           .place = format_shape(unravel(i, output.shape())),
           .value = value,
           .dtype = output.dtype()});
      return true;
    }
    return false;
  }

  void look_for_changed_inputs() {
    for (ViewId id = 0; id < plan_.views.size(); ++id) {
      const View& view = plan_.views[id];
      if (view.role != Role::input) continue;
      const std::optional<std::size_t> first = execution_.first_change(id);
      if (!first) continue;
      add({.kind = Kind::changed_input,
           .subject = view.name,
           .place = format_shape(unravel(*first, view.type.shape))});
    }
  }

  void look_for_wrong_steps() {
    const Steps* steps = workload_.judged_steps();
    if (steps == nullptr || plan_.checkpoints.empty()) return;
    if (const auto wrong = first_wrong_step(*steps, workload_.request(), execution_))
      result_.findings.push_back(*wrong);
  }

  void look_for_wider_standard() {
    if (result_.outputs[0].drift.is_wrong() && workload_.meets_vulkan(result_.values[0], 0))
      add({Kind::meets_vulkan});
  }

  /// Keeps the first of each kind about a subject.
  void add(const Finding& finding) { found_.try_emplace({finding.kind, finding.subject}, finding); }

  Execution& execution_;
  const Plan& plan_;
  const Workload& workload_;
  bool hashes_ = false;
  std::map<std::string, bool> fails_by_hash_;
  Checked result_;
  std::vector<DriftRange> ranges_;
  std::map<std::pair<Kind, std::string>, Finding> found_;
};

}  // namespace

Checked check_runs(Execution& execution, const Plan& plan, const Workload& workload,
                   const CheckOptions& options) {
  return Checker(execution, plan, workload).check_runs(options);
}

}  // namespace vkdrift
