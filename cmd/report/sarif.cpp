#include <fmt/format.h>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "cmd/report/files.hpp"
#include "cmd/text/plain_text.hpp"
#include "cmd/version.hpp"

namespace vkdrift {

namespace {

using Sarif = nlohmann::ordered_json;

/// Relative to the working folder where it is below that, since a host looks for it in the
/// checkout.
std::string uri_of(const std::string& file) {
  const std::filesystem::path near =
      std::filesystem::path(file).lexically_proximate(std::filesystem::current_path());
  const std::string path = file.starts_with('/') && *near.begin() != ".." ? near.string() : file;
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path) {
    const bool is_plain =
        std::isalnum(c) != 0 ||
        std::string_view("-._~/").find(static_cast<char>(c)) != std::string_view::npos;
    uri += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

/// Brackets would make a link, and braces a placeholder.
Sarif sarif_message(std::string_view text) {
  std::string escaped;
  for (const char c : plain_text(text)) {
    if (c == '[' || c == ']' || c == '\\') escaped += '\\';
    escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return {{"text", escaped}};
}

Sarif sarif_location(const SourcePlace& place) {
  Sarif physical{{"artifactLocation", {{"uri", uri_of(place.file)}}}};
  if (place.line != 0) physical["region"] = {{"startLine", place.line}};
  return {{"physicalLocation", physical}};
}

Sarif sarif_result(const LineFinding& finding, const Row& row, const Report& report) {
  const std::string where =
      finding.place.line != 0 ? "" : fmt::format("instruction {} of ", finding.place.instruction);
  Sarif result{{"ruleId", finding.kind},
               {"level", finding.severity == Severity::fault ? "error" : "note"},
               {"message", sarif_message(fmt::format("{} ({}row {})", finding.message, where,
                                                     report.label_of(row)))},
               {"locations", Sarif::array({sarif_location(finding.place)})}};
  if (finding.other) result["relatedLocations"] = Sarif::array({sarif_location(*finding.other)});
  if (row.status == Status::known_failure)
    result["suppressions"] =
        Sarif::array({{{"kind", "external"}, {"justification", plain_text(row.reason)}}});
  return result;
}

}  // namespace

std::string render_sarif(const Report& report) {
  Sarif results = Sarif::array();
  Sarif notifications = Sarif::array();
  std::set<std::string> kinds;
  std::set<std::tuple<std::string, Severity, std::string, std::string, bool>> seen;
  for (const Row& row : report.results.rows) {
    for (const LineFinding& finding : row.line_findings) {
      kinds.insert(finding.kind);
      if (seen.emplace(finding.kind, finding.severity, finding.place.label(),
                       finding.other.value_or(finding.place).label(),
                       row.status == Status::known_failure)
              .second)
        results.push_back(sarif_result(finding, row, report));
    }
    // No result must not pass for a clean row.
    const std::string gap = row.inspected.value_or(Inspected()).uninterpreted;
    if (!gap.empty() || (needs_attention(row.status) && row.line_findings.empty()))
      notifications.push_back(
          {{"level", gap.empty() ? "error" : "warning"},
           {"message", sarif_message(report.label_of(row) + ": " +
                                     (gap.empty() ? row.reason : "not inspected: " + gap))}});
  }
  const Sarif rules =
      transformed(kinds, [](const std::string& kind) { return Sarif{{"id", kind}}; });
  const Sarif invocation{{"executionSuccessful", !report.results.was_interrupted()},
                         {"toolExecutionNotifications", notifications}};
  const Sarif run{
      {"tool", {{"driver", {{"name", "vkdrift"}, {"version", tool_version()}, {"rules", rules}}}}},
      {"invocations", Sarif::array({invocation})},
      {"results", results}};
  const Sarif log{{"version", "2.1.0"},
                  {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                  {"runs", Sarif::array({run})}};
  return log.dump(-1, ' ', false, Sarif::error_handler_t::replace) + '\n';
}

}  // namespace vkdrift
