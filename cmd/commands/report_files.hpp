#pragma once

#include <set>
#include <string>
#include <string_view>
#include "cmd/cli/interface.hpp"
#include "cmd/report/report.hpp"

namespace vkdrift {

/// Where each format goes. An empty name leaves it out.
struct ReportFiles {
  std::string json;
  std::string junit;
  std::string markdown;
  std::string html;
  std::string benchmark_json;
  std::string sarif;

  [[nodiscard]] bool any() const;
};

Flags report_flags(ReportFiles& files);

/// So that no earlier report speaks for a run that fails or is killed. Results stay, since they may
/// be a baseline, and so does any file that vkdrift did not write.
/// It reads the bare arguments, since a flag may be what fails.
void remove_earlier_reports(const Words& arguments);

/// An empty `file` is fine. Any other must be writable and none of `inputs`. Throws UsageError.
void check_output_file(std::string_view flag, const std::string& file,
                       const std::set<std::string>& inputs);
/// Likewise for each, and no two may be the same.
void check_report_files(const ReportFiles& files, const std::set<std::string>& inputs);

/// Each file is replaced whole or not at all. One that fails does not keep the others from being
/// written, and is thrown afterwards.
void write_reports(const ReportFiles& files, const Report& report);

}  // namespace vkdrift
