#include "cmd/engine/checks.hpp"
#include "cmd/judge/verdict.hpp"

#include <algorithm>
#include <map>

namespace vkdrift {

namespace {

using Kind = Finding::Kind;

constexpr std::size_t runs_for_range = 5;

void widen(std::array<double, 2>& range, double value) {
  range = {std::min(range[0], value), std::max(range[1], value)};
}

class Checker {
 public:
  Checker(Execution& execution, const Plan& plan, const Workload& workload)
      : execution_(execution), plan_(plan), workload_(workload) {}

  Checked check_runs(const CheckOptions& options) {
    Repeats repeats{.runs = options.runs};
    // Hashing costs a pass over the output, and a single run has nothing to compare.
    hashes_ = options.runs > 1 || options.varies_poison || options.is_order_dependent;
    const Run first = observe();
    repeats.failing_runs = first.fails ? 1 : 0;
    for (std::size_t i = 1; i < options.runs; ++i)
      repeats.failing_runs += run_with({}).fails ? 1 : 0;
    repeats.distinct_outputs = fails_by_hash_.size();
    for (std::size_t i = options.runs; options.is_order_dependent && i < runs_for_range; ++i)
      run_with({});
    const DriftRange range = range_;
    if (options.varies_poison) look_for_stray_reads(first);
    look_for_changed_inputs();

    if (!worst_output_) throw std::logic_error("no run was observed");
    Checked result{.output = *std::move(worst_output_), .drift = worst_drift_, .repeats = repeats};
    if (options.is_order_dependent || repeats.distinct_outputs > 1) result.drift.range = range;
    result.findings = findings_of(result.drift, "output");
    for (const auto& entry : found_) result.findings.push_back(entry.second);
    return result;
  }

 private:
  struct Run {
    std::size_t hash = 0;
    bool fails = false;
  };

  Run run_with(Poisons poisons) {
    execution_.reset(poisons);
    execution_.run();
    return observe();
  }

  Run observe() {
    Tensor output = execution_.read(plan_.output());
    const std::size_t hash =
        hashes_ ? std::hash<std::string_view>()({output.data<char>(), output.bytes().size()}) : 0;
    const bool loses_values = look_for_lost_values(output);
    const auto [judged, is_new] = fails_by_hash_.try_emplace(hash);
    if (is_new) {
      const Drift drift = workload_.check(output);
      judged->second = drift.mismatches > 0;
      widen(range_.max_abs, drift.max_abs);
      widen(range_.rms, drift.rms);
      if (!worst_output_ || drift.bound_used > worst_drift_.bound_used) {
        worst_drift_ = drift;
        worst_output_ = std::move(output);
      }
    }
    const bool strays = look_for_stray_writes();
    return {.hash = hash, .fails = judged->second || strays || loses_values};
  }

  bool look_for_stray_writes() {
    bool found = false;
    for (ViewId id = 0; id < plan_.views.size(); ++id) {
      const StrayWrites strays = execution_.stray_writes(id);
      if (strays.count == 0) continue;
      found = true;
      const View& view = plan_.views[id];
      add({Kind::stray_write, view.name, strays.count, view.memory_type().count(),
           std::to_string(strays.first)});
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
    const bool leaves_gaps = worst_drift_.unwritten > 0;
    for (const Poison poison : {Poison::highest, Poison::lowest}) {
      if (follows({.zones = poison}, first)) add({Kind::stray_read});
      if (!leaves_gaps && follows({.contents = poison}, first)) add({Kind::stale_read});
    }
  }

  /// Converting to a whole number would hide a fraction, and to a bool anything but 0 and 1.
  bool look_for_lost_values(const Tensor& output) {
    if (is_float(output.dtype()) || plan_.passes.empty() ||
        plan_.passes.back().phase != Phase::unpack)
      return false;
    const ViewId source = plan_.passes.back().bindings.front().view;
    if (plan_.views[source].type.dtype == output.dtype()) return false;
    const Tensor written = execution_.read(source);

    for (std::size_t i = 0; i < output.count(); ++i) {
      const double value = written.get(i);
      if (value == output.get(i)) continue;
      add({.kind = Kind::lost_value,
           .subject = "output",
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

  /// Keeps the first of each kind about a subject.
  void add(const Finding& finding) { found_.try_emplace({finding.kind, finding.subject}, finding); }

  Execution& execution_;
  const Plan& plan_;
  const Workload& workload_;
  bool hashes_ = false;
  std::map<std::size_t, bool> fails_by_hash_;
  std::optional<Tensor> worst_output_;
  Drift worst_drift_;
  DriftRange range_{.max_abs = {HUGE_VAL, 0}, .rms = {HUGE_VAL, 0}};
  std::map<std::pair<Kind, std::string>, Finding> found_;
};

}  // namespace

Checked check_runs(Execution& execution, const Plan& plan, const Workload& workload,
                   const CheckOptions& options) {
  return Checker(execution, plan, workload).check_runs(options);
}

}  // namespace vkdrift
