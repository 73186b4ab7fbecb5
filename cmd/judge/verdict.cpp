#include "cmd/judge/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>

namespace vkdrift {
namespace {

std::string describe_mismatches(const Drift& drift) {
  std::vector<std::string> kinds;
  const auto mention = [&](std::size_t count, std::string_view kind) {
    if (count > 0) kinds.push_back(fmt::format("{} {}", count, kind));
  };
  mention(drift.mismatches - drift.unwritten - drift.nan_mismatches - drift.inf_mismatches,
          "outside the bound");
  mention(drift.nan_mismatches, "with NaN on one side");
  mention(drift.inf_mismatches, "with an unmatched infinity");
  mention(drift.unwritten, "never written");
  return fmt::format("{} of {} elements wrong{}: {}", drift.mismatches, drift.elements,
                     drift.where.empty() ? "" : " (" + drift.where + ")", fmt::join(kinds, ", "));
}

}  // namespace

bool matches_glob(const std::string& glob, const std::string& text) {
  return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

bool passes_filters(std::span<const std::string> globs, const std::string& id) {
  return globs.empty() || std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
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

Verdict verdict_of(const Drift& drift, std::span<const KnownFailure> known,
                   std::span<const std::string> faults) {
  std::vector<std::string> causes(faults.begin(), faults.end());
  if (drift.mismatches > 0) causes.insert(causes.begin(), describe_mismatches(drift));
  if (!causes.empty()) {
    if (known.empty()) return {Status::fail, fmt::format("{}", fmt::join(causes, "; "))};
    return {Status::known_failure, known.front().why};
  }
  const auto strict = std::find_if(known.begin(), known.end(),
                                   [](const KnownFailure& entry) { return !entry.flaky; });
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
