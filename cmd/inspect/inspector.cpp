#include <fmt/format.h>

#include "cmd/inspect/defects.hpp"
#include "cmd/inspect/exact.hpp"
#include "cmd/inspect/inspector.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

namespace {

using interpreter::Interpretation;
using interpreter::Program;

bool is_fault(const LineFinding& finding) { return finding.severity == Severity::fault; }

std::string listed(std::vector<std::size_t> sizes) {
  std::ranges::sort(sizes);
  return fmt::format("{}", fmt::join(sizes, ", "));
}

std::string places_of(const LineFinding& finding) {
  std::string first = finding.place.label();
  if (!finding.other || finding.kind != "race" || finding.other->label() == first) return first;
  return first + " and " + finding.other->label();
}

interpreter::Site last_subgroup_site(const Interpretation& run) {
  interpreter::Site site = 0;
  for (const Program* program : run.programs()) site = program->subgroup_site.value_or(site);
  return site;
}

}  // namespace

bool depends_on_subgroup_size(const Interpretation& run) {
  return std::ranges::any_of(run.programs(), [](const Program* program) {
    return program->subgroup_site && !program->requires_subgroup_size;
  });
}

bool has_legal_subgroups(const Interpretation& run) {
  return std::ranges::all_of(run.programs(), [](const Program* program) {
    return !program->has_matrices || program->workgroup_size[0] % program->lanes == 0;
  });
}

std::unique_ptr<Interpretation> Inspector::interpret(const Plan& plan, const NamedTensors& inputs,
                                                     const interpreter::Options& options,
                                                     Execution* device) {
  try {
    auto run = interpreter_.interpret(plan, inputs, options);
    if (!has_legal_subgroups(*run)) return nullptr;
    run->run_beside(device);
    if (!run->coverage().obstacle.empty()) inspected_.uninterpreted = run->coverage().obstacle;
    return run;
  } catch (const interpreter::Uninterpretable& error) {
    inspected_.uninterpreted = plain_text(error.what());
    return nullptr;
  }
}

void Inspector::add(LineFinding finding, std::size_t size) {
  constexpr std::size_t most_findings = 50;
  const auto places = [](const LineFinding& one) {
    return std::set{one.place.label(), one.other.value_or(one.place).label()};
  };
  const auto same = std::ranges::find_if(seen_, [&](const Seen& other) {
    return other.finding.kind == finding.kind && other.finding.severity == finding.severity &&
           places(other.finding) == places(finding);
  });
  if (same == seen_.end() && seen_.size() < most_findings)
    seen_.push_back({std::move(finding), {size}});
  else if (same != seen_.end() && same->sizes.back() != size)
    same->sizes.push_back(size);
}

void Inspector::blame_outputs(const Interpretation& run, const Workload& workload,
                              const Checked& checked) {
  const std::size_t size = run.options().subgroup_size;
  for (std::size_t i = 0; i < checked.outputs.size(); ++i) {
    const bool is_first = wrong_sizes_.empty() && blame_.lines.empty() && blame_.findings.empty();
    if (!checked.outputs[i].drift.is_wrong()) {
      const auto twin = has_faults_ ? std::nullopt : wrong_twin(run, workload, i);
      if (!twin) continue;
      if (is_first) blame_.findings.push_back(*twin);
    } else if (is_first) {
      blame_ = blame_for(interpreter_, run, workload, checked, i, !has_faults_);
    }
    if (is_first && depends_on_subgroup_size(run))
      subgroup_place_ = source_place(
          run.sites()[blame_.subgroup_site != 0 ? blame_.subgroup_site : last_subgroup_site(run)]);
    if (!contains(wrong_sizes_, size)) wrong_sizes_.push_back(size);
  }
  if (!contains(wrong_sizes_, size) && !has_faults_) right_sizes_.push_back(size);
}

void Inspector::examine(const Interpretation& run) {
  const std::size_t size = run.options().subgroup_size;
  if (sizes_.empty() || run.coverage().workgroups < inspected_.workgroups) {
    inspected_.workgroups = run.coverage().workgroups;
    inspected_.total = run.coverage().total;
  }
  sizes_.push_back(size);
  for (const Program* program : run.programs()) {
    if (program->subgroup_site && !contains(inspected_.subgroup_sizes, program->lanes))
      inspected_.subgroup_sizes.push_back(program->lanes);
  }
  const std::vector<LineFinding> findings = findings_of(run);
  for (const LineFinding& finding : findings) add(finding, size);
  if (const interpreter::Loop loop = run.seen().most_iterations;
      loop.iterations >= 2 * loop_budget - 1)
    long_loop_ = {.kind = Finding::Kind::loop_past_limit,
                  .count = loop.iterations,
                  .place = source_place(run.sites()[loop.site]).label()};
  has_faults_ = std::ranges::any_of(findings, is_fault);
}

void Inspector::examine(const Interpretation& run, const Workload& workload,
                        const Checked& checked) {
  examine(run);
  if (!run.coverage().obstacle.empty()) return;
  is_exact_ = workload.is_exact();
  if (is_exact_) inspected_.unstable = std::max(inspected_.unstable, count_unstable(run));
  if (const auto note = is_exact_ ? note_on_nan(run) : std::nullopt)
    add(*note, run.options().subgroup_size);
  blame_outputs(run, workload, checked);
}

void Inspector::try_other_sizes(const Interpretation& run, const Workload& workload,
                                const Checked& checked) {
  if (!blame_.has_wrong_element || !depends_on_subgroup_size(run) || workload.is_exact()) return;
  interpreter::Options options = run.options();
  for (const std::size_t size : {32, 64, 16, 8}) {
    options.subgroup_size = size;
    const auto other =
        size != run.options().subgroup_size
            ? Inspector(interpreter_).interpret(run.plan(), workload.inputs(), options)
            : nullptr;
    // A sample of several passes would need the device at that size.
    if (!other || !other->coverage().obstacle.empty() ||
        (!other->is_whole() && other->programs().size() > 1))
      continue;
    bool is_right = std::ranges::none_of(findings_of(*other), is_fault);
    for (std::size_t i = 0; is_right && i < checked.values.size(); ++i)
      is_right = !blame_for(interpreter_, *other, workload, checked, i, false).has_wrong_element;
    if (is_right) return right_sizes_.push_back(size);
  }
}

void Inspector::report(Row& row, bool device_cuts_loops) {
  if (subgroup_place_ && !wrong_sizes_.empty() && !right_sizes_.empty()) {
    blame_.findings.clear();
    blame_.lines = {
        {"subgroup-size", Severity::fault, *subgroup_place_,
         fmt::format(fmt::runtime(
                         is_exact_ ? "the result with subgroups of {} differs from that with {}"
                                   : "the result is wrong with subgroups of {}, and right with {}"),
                     listed(wrong_sizes_), listed(right_sizes_))}};
    if (std::ranges::all_of(row.findings,
                            [](const Finding& one) { return one.failure_kind().empty(); }))
      row.findings.push_back({.kind = Finding::Kind::at_line,
                              .subject = "subgroup-size",
                              .place = subgroup_place_->label()});
  }
  std::ranges::stable_partition(seen_, is_fault, &Seen::finding);
  std::map<std::string, std::vector<std::string>> places;
  for (Seen& one : seen_) {
    if (one.sizes.size() < sizes_.size())
      one.finding.message += ", with subgroups of " + listed(one.sizes);
    if (is_fault(one.finding)) places[one.finding.kind].push_back(places_of(one.finding));
    row.line_findings.push_back(one.finding);
  }
  for (const auto& [kind, all] : places)
    row.findings.push_back({.kind = Finding::Kind::at_line,
                            .subject = kind,
                            .place = all.size() == 1
                                         ? all[0]
                                         : fmt::format("{}, and {} more", all[0], all.size() - 1)});
  for (const LineFinding& line : blame_.lines)
    row.findings.push_back({.kind = Finding::Kind::explained_at_line,
                            .subject = line.kind,
                            .place = line.place.label()});
  row.line_findings.insert(std::ranges::find_if_not(row.line_findings, is_fault),
                           blame_.lines.begin(), blame_.lines.end());

  const bool blames_loops = device_cuts_loops && long_loop_ && !blame_.has_wrong_element;
  append(row.findings,
         blames_loops && !wrong_sizes_.empty() ? std::vector{*long_loop_} : blame_.findings);
  if (!obstacle().empty()) row.findings.push_back({Finding::Kind::uninspected, obstacle()});
  if (inspected_.unstable > 0) {
    Finding unstable{.kind = Finding::Kind::unstable_elements, .count = inspected_.unstable};
    for (const OutputRecord& output : row.outputs) unstable.elements += output.drift.elements;
    row.findings.push_back(unstable);
  }
  std::ranges::sort(inspected_.subgroup_sizes);
  row.inspected = inspected_;
}

}  // namespace vkdrift
