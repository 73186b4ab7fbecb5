#include "cmd/judge/verdict.hpp"
#include "kernels/platform/files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace vkdrift {
bool passes_filters(std::span<const std::string> globs, const std::string& id) {
  return globs.empty() || std::ranges::any_of(globs, [&](const std::string& glob) {
           return matches_glob(glob, id);
         });
}

bool KnownFailure::matches(const Row& row, const std::string& driver) const {
  const auto same = [](const std::string& own, const std::string& text) {
    return own.empty() || own == text;
  };
  const auto like = [](const std::string& glob, const std::string& text) {
    return glob.empty() || glob == text || matches_glob(glob, text);
  };
  return same(variant, row.variant) && same(backend, row.backend) &&
         same(precision, row.precision) && like(id_glob, row.id) && like(device_glob, row.device) &&
         like(driver_glob, driver);
}

bool KnownFailure::covers(const Finding& finding, std::span<const Finding> all) const {
  const std::string_view kind = finding.failure_kind();
  // An entry may name a fault by its cause or by its effect.
  const auto is_named_cause = [&](const Finding& other) {
    return is_one_of(other.kind, {Finding::Kind::at_line, Finding::Kind::explained_at_line}) &&
           contains(kinds, other.subject);
  };
  const auto is_named_effect = [&](const Finding& other) {
    return other.source() == Finding::Source::guard && contains(kinds, "guard");
  };
  const bool is_named =
      kinds.empty()
          ? !max_ulp || kind == "drift"
          : contains(kinds, kind) || (finding.kind == Finding::Kind::at_line
                                          ? (kind == "out-of-bounds" || kind == "uninitialised") &&
                                                std::ranges::any_of(all, is_named_effect)
                                          : std::ranges::any_of(all, is_named_cause));
  return is_named && (kind != "drift" || finding.value <= max_ulp.value_or(HUGE_VAL));
}

std::vector<Finding> findings_of(const Drift& drift, const std::string& output) {
  using enum Finding::Kind;
  const std::size_t unnumbered = drift.unwritten + drift.nan_mismatches + drift.inf_mismatches;
  std::vector<Finding> findings;
  for (const auto& [kind, count] : {std::pair(outside_bound, drift.mismatches - unnumbered),
                                    {nan, drift.nan_mismatches},
                                    {infinity, drift.inf_mismatches},
                                    {unwritten, drift.unwritten}}) {
    if (count > 0)
      findings.push_back({kind, output, count, drift.elements, drift.where, drift.max_finite_ulp});
  }
  if (drift.total_used > 1 && drift.mismatches == unnumbered)
    findings.push_back({.kind = outside_total,
                        .subject = output,
                        .place = fmt::format("{:.3g}", drift.total_used),
                        .value = drift.max_finite_ulp});
  return findings;
}

std::set<std::string_view> failure_kinds_of(const Row& row, bool with_inspection) {
  std::set<std::string_view> kinds;
  const std::vector<OutputRecord> single{{"output", row.drift.value_or(Drift())}};
  for (const OutputRecord& output : row.outputs.empty() ? single : row.outputs) {
    for (const Finding& finding : findings_of(output.drift, output.name))
      kinds.insert(finding.failure_kind());
  }
  if (!row.faults.empty()) kinds.insert("guard");
  for (const LineFinding& finding : row.line_findings) {
    if (with_inspection && finding.severity == Severity::fault &&
        !contains(explaining_kinds, finding.kind))
      kinds.insert(finding.kind);
  }
  // Only a step of a chain fails without a trace in the output.
  if (kinds.empty() && row.line_findings.empty() && row.status == Status::known_failure)
    kinds.insert("drift");
  return kinds;
}

Verdict verdict_of(std::span<const Finding> findings, std::span<const KnownFailure> known) {
  std::vector<std::string> causes = sentences_of(findings, Finding::Source::bound);
  append(causes, sentences_of(findings, Finding::Source::guard));
  append(causes, sentences_of(findings, Finding::Source::interpreter));
  if (!causes.empty()) {
    const auto uncovered = std::ranges::find_if(findings, [&](const Finding& finding) {
      return !finding.failure_kind().empty() &&
             std::ranges::none_of(
                 known, [&](const KnownFailure& entry) { return entry.covers(finding, findings); });
    });
    if (uncovered == findings.end()) {
      const auto fits = [&](const KnownFailure& entry) {
        return std::ranges::any_of(findings, [&](const Finding& one) {
          return !one.failure_kind().empty() && entry.covers(one, findings);
        });
      };
      return {Status::known_failure, std::ranges::find_if(known, fits)->why};
    }
    if (!known.empty())
      causes.push_back(
          uncovered->failure_kind() == "drift"
              ? fmt::format("no known failure covers drift of {:.3g} ULP", uncovered->value)
              : fmt::format("no known failure covers the kind '{}'", uncovered->failure_kind()));
    append(causes, sentences_of(findings, Finding::Source::hint));
    return {Status::fail, fmt::format("{}", fmt::join(causes, "; "))};
  }
  const auto strict =
      std::ranges::find_if(known, [](const KnownFailure& entry) { return !entry.flaky; });
  if (strict == known.end()) return {Status::pass, ""};
  return {Status::unexpected_pass,
          fmt::format("passes, but is listed as a known failure ({})", strict->why)};
}

ExitCode exit_code_of(const Comparison& comparison) {
  if (!comparison.why_void.empty()) return ExitCode::environment;
  return comparison.fails() ? ExitCode::failed : ExitCode::ok;
}

ExitCode exit_code_of(const std::vector<Row>& rows) {
  bool ran = false;
  bool failed = false;
  for (const Row& row : rows) {
    if (row.status == Status::error) return ExitCode::environment;
    ran = ran || row.status != Status::skipped;
    failed = failed || needs_attention(row.status);
  }
  if (!ran) return ExitCode::environment;
  return failed ? ExitCode::failed : ExitCode::ok;
}

}  // namespace vkdrift
