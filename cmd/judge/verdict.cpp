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

std::vector<Finding> findings_of(const Drift& drift, const std::string& output) {
  using enum Finding::Kind;
  const std::size_t unnumbered = drift.unwritten + drift.nan_mismatches + drift.inf_mismatches;
  std::vector<Finding> findings;
  for (const auto& [kind, count] : {std::pair(outside_bound, drift.mismatches - unnumbered),
                                    {nan, drift.nan_mismatches},
                                    {infinity, drift.inf_mismatches},
                                    {unwritten, drift.unwritten}}) {
    if (count > 0) findings.push_back({kind, output, count, drift.elements, drift.where});
  }
  return findings;
}

Verdict verdict_of(std::span<const Finding> findings, std::span<const KnownFailure> known) {
  std::vector<std::string> causes = sentences_of(findings, Finding::Source::bound);
  std::ranges::move(sentences_of(findings, Finding::Source::guard), std::back_inserter(causes));
  if (!causes.empty()) {
    if (known.empty()) return {Status::fail, fmt::format("{}", fmt::join(causes, "; "))};
    return {Status::known_failure, known.front().why};
  }
  const auto strict =
      std::ranges::find_if(known, [](const KnownFailure& entry) { return !entry.flaky; });
  if (strict == known.end()) return {Status::pass, ""};
  return {Status::unexpected_pass,
          fmt::format("passes, but is listed as a known failure ({})", strict->why)};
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
