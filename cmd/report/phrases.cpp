#include "cmd/report/phrases.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include "cmd/judge/verdict.hpp"
#include "cmd/report/numbers.hpp"
#include "cmd/results/merge.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

namespace {

std::string flag_words(const Timing& time) {
  constexpr std::array words{"in cache", "near timer floor", "drifted", "busy machine"};
  std::vector<std::string> parts{time.cold_cache ? "cold cache" : ""};
  for (const TimeFlag flag : time.flags) parts.emplace_back(words[static_cast<std::size_t>(flag)]);
  return joined(parts, ", ");
}

std::string time_words(const RowChange& change) {
  if (!change.time) return "";
  const TimeChange& time = *change.time;
  const bool is_bounded = std::isfinite(time.interval[1]);
  std::string text = fmt::format(
      "{} ({})", format_change(time.ratio),
      is_bounded ? format_change(time.interval[0]) + " to " + format_change(time.interval[1])
                 : "too few samples");
  if (change.before != nullptr && change.after != nullptr && change.before->time &&
      change.after->time)
    text += fmt::format(", median {} to {}", format_duration(change.before->time->median_ns),
                        format_duration(change.after->time->median_ns));
  if (std::abs(time.machine - 1) > std::max(0.02, std::abs(time.ratio - 1) / 5))
    text += ", calibration " + format_change(time.machine);
  return text;
}

}  // namespace

std::string joined(std::vector<std::string> parts, std::string_view separator) {
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, separator));
}

Tone tone_of(Status status) {
  if (needs_attention(status)) return Tone::bad;
  return status == Status::pass ? Tone::good : Tone::warning;
}

Tone tone_of(const RowChange& change) {
  if (change.fails) return Tone::bad;
  if (change.is(Pace::faster)) return Tone::good;
  return change.is(Pace::same) ? Tone::faint : Tone::warning;
}

std::string variant_label(const Row& row) {
  return joined({row.variant, format_params(row.params, " ")}, " ");
}

std::string case_label(const Row& row) {
  return joined({row.suite + "/" + row.case_name, format_params(row.sweep, " ")}, " ");
}

std::string call_label(const Row& row) {
  const auto inputs =
      transformed(row.inputs, [](const InputRecord& input) { return format_type(input.type); });
  return fmt::format("{}({})", row.op, fmt::join(inputs, ", "));
}

std::string device_words(const DeviceRecord& device) {
  return joined(
      {device.name, device.driver,
       device.copy_gb_per_s ? "copies " + format_figure(*device.copy_gb_per_s) + " GB/s" : ""},
      "; ");
}

std::set<std::string> warnings_of(std::span<const Row> rows) {
  std::set<std::string> warnings;
  for (const Row& row : rows) warnings.insert(row.warnings.begin(), row.warnings.end());
  return warnings;
}

std::string cost_words(const Costs& costs) {
  return joined({counted(costs.passes, "pass", "es"), format_bytes(costs.bytes),
                 costs.instructions ? counted(*costs.instructions, "instruction") : "",
                 costs.registers ? counted(*costs.registers, "register") : ""},
                ", ");
}

std::string note_of(const Row& row) {
  std::vector<std::string> notes;
  if (row.status == Status::skipped) notes.push_back(row.reason);
  if (row.status == Status::known_failure && row.drift && row.drift->worst) {
    const WorstElement& worst = *row.drift->worst;
    notes.push_back(fmt::format("got {:g}, want {:g}: {}", worst.got, worst.want, row.reason));
  }
  if (row.cannot_judge) notes.emplace_back("cannot tell right from wrong");
  if (row.inspected && row.status != Status::skipped) {
    const Inspected& seen = *row.inspected;
    notes.push_back(fmt::format("inspected {} of {} workgroups", seen.workgroups, seen.total));
    if (seen.subgroup_sizes.size() > 1)
      notes.back() += fmt::format(" with subgroups of {} to {}", seen.subgroup_sizes.front(),
                                  seen.subgroup_sizes.back());
  }
  if (row.captured && row.captured->same_bytes)
    notes.emplace_back(*row.captured->same_bytes ? "the program's bytes"
                                                 : "not the program's bytes");
  if (!row.emulate.empty()) notes.push_back("emulating " + joined(row.emulate, ", "));
  if (row.time) notes.push_back(flag_words(*row.time));
  if (row.time && row.time->pack_ns && row.time->unpack_ns) {
    notes.push_back(fmt::format("+ pack {}, unpack {}", format_duration(*row.time->pack_ns),
                                format_duration(*row.time->unpack_ns)));
  }
  if (row.repeats) {
    notes.push_back(fmt::format("{} runs: {} distinct, {} failing", row.repeats->runs,
                                row.repeats->distinct_outputs, row.repeats->failing_runs));
  }
  if (row.expected_used == false) notes.emplace_back("inputs changed, so `expected` is not used");
  if (row.drift && row.drift->flushed > 0)
    notes.push_back(fmt::format("{} flushed", row.drift->flushed));
  return joined(notes, "; ");
}

std::string finding_words(const LineFinding& finding) {
  return fmt::format("{}: {}{}: {}", finding.place.label(),
                     finding.severity == Severity::note ? "note on " : "", finding.kind,
                     finding.message);
}

std::vector<std::string> finding_lines(const Row& row, Severity severity) {
  std::vector<std::string> lines;
  for (const LineFinding& finding : row.line_findings) {
    if (finding.severity != severity) continue;
    lines.push_back(finding_words(finding));
    std::vector<SourcePlace> places{finding.place};
    if (finding.other && finding.other->label() != finding.place.label())
      places.push_back(*finding.other);
    std::ranges::sort(places, {}, &SourcePlace::line);
    for (const SourcePlace& place : places) {
      if (severity == Severity::fault && !place.text().empty())
        lines.push_back(fmt::format("{:>6} | {}", place.line, place.text()));
    }
  }
  return lines;
}

std::string worst_words(const Row& row) {
  if (!row.drift || row.drift->mismatches == 0 || !row.drift->worst) return "";
  const WorstElement& worst = *row.drift->worst;
  return fmt::format("worst at {}: got {:.10g}, want {:.10g}, allowed error {:.3g}",
                     format_shape(worst.index), worst.got, worst.want, worst.bound);
}

std::string status_counts(std::span<const Row> rows, const Palette& palette) {
  std::map<Status, std::size_t> counts;
  for (const Row& row : rows) ++counts[row.status];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts)
    parts.push_back(palette.paint(fmt::format("{} {}", count, name_of(status)), tone_of(status)));
  return joined({counted(rows.size(), "row"), joined(parts, ", ")}, ": ");
}

std::string change_counts(const Comparison& comparison) {
  std::vector<std::string> parts;
  const auto mention = [&](std::string_view words, auto holds) {
    const auto count = std::ranges::count_if(comparison.rows, holds);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, words));
  };
  for (const Pace pace : {Pace::same, Pace::faster, Pace::slower, Pace::inconclusive})
    mention(name_of(pace), [&](const RowChange& change) { return change.is(pace); });
  mention("with no more drift", [](const RowChange& change) {
    return change.presence == Presence::both && !change.time && change.drift_growth.empty() &&
           change.after->drift && !change.skips_drift;
  });
  mention("with drift not compared", [](const RowChange& change) { return change.skips_drift; });
  mention("with more drift", [](const RowChange& change) { return !change.drift_growth.empty(); });
  for (const auto& entry : {std::pair(Presence::added, "new"),
                            {Presence::missing, "missing"},
                            {Presence::newly_skipped, "newly skipped"}})
    mention(entry.second, [&](const RowChange& change) { return change.presence == entry.first; });
  if (!comparison.why_void.empty()) parts.emplace_back("too little was compared");
  return parts.empty() ? "nothing to compare" : joined(parts, ", ");
}

std::string verdict_words(const RowChange& change) {
  constexpr std::array presences{"", "new", "missing", "newly skipped"};
  const bool drift_grew = !change.drift_growth.empty();
  const bool shows_pace =
      change.time && (!drift_grew || change.is(Pace::slower) || change.is(Pace::faster));
  return joined(
      {presences[static_cast<std::size_t>(change.presence)], drift_grew ? "drift grew" : "",
       shows_pace ? std::string(name_of(change.time->pace)) : ""},
      ", ");
}

std::string verdict_with_ratio(const RowChange& change) {
  return verdict_words(change) + (change.time ? " " + format_change(change.time->ratio) : "");
}

std::string change_words(const RowChange& change) {
  std::vector<std::string> parts{
      change.drift_growth,
      change.drift_growth.empty() || !change.is(Pace::same) ? time_words(change) : "",
      change.presence == Presence::newly_skipped ? change.after->reason : ""};
  append(parts, change.notes);
  return joined(parts, "; ");
}

std::vector<const RowChange*> notable_changes(const Comparison& comparison) {
  std::vector<const RowChange*> notable;
  for (const RowChange& change : comparison.rows) {
    constexpr double striking_ratio = 1.5;
    const bool moved =
        change.time && (change.time->is_suspect || change.is(Pace::faster) ||
                        (change.is(Pace::inconclusive) && change.time->ratio >= striking_ratio));
    if (change.fails || moved || change.presence != Presence::both) notable.push_back(&change);
  }
  std::ranges::stable_partition(notable, [](const RowChange* change) { return change->fails; });
  return notable;
}

std::string gap_words(const Results& results) {
  const std::size_t absent = count_absent_shards(results);
  return joined(
      {results.was_interrupted() ? "The run was interrupted." : "",
       absent > 0 ? fmt::format("This leaves out {}.", counted(absent, "other shard")) : ""},
      " ");
}

Headline headline_of(const Report& report) {
  if (exit_code_of(report.results.rows) != ExitCode::ok ||
      (report.comparison != nullptr && report.comparison->fails()))
    return {"failed", Tone::bad};
  return report.results.was_interrupted() ? Headline{"did not finish", Tone::warning}
                                          : Headline{"passed", Tone::good};
}

}  // namespace vkdrift
