#include "cmd/commands/report_files.hpp"

#include <fmt/core.h>
#include <array>
#include <exception>
#include <filesystem>
#include <fstream>
#include <map>
#include "cmd/outcome.hpp"
#include "cmd/report/files.hpp"
#include "cmd/results/json.hpp"
#include "kernels/platform/files.hpp"

namespace vkdrift {

namespace {

namespace fs = std::filesystem;

std::string render_json(const Report& report) {
  return results_to_json(report.results, report.comparison);
}

struct ReportFormat {
  std::string_view flag;
  std::string ReportFiles::* file;
  std::string (*render)(const Report&);
  std::string_view help;
  std::string_view mark;  ///< near the start of every such report
};

constexpr std::array formats{
    ReportFormat{"--json", &ReportFiles::json, render_json, "Write the results"},
    ReportFormat{"--junit", &ReportFiles::junit, render_junit, "Write JUnit XML",
                 R"(<testsuites name="vkdrift")"},
    ReportFormat{"--markdown", &ReportFiles::markdown, render_markdown,
                 "Write Markdown that fits a pull request comment", "### "},
    ReportFormat{"--html", &ReportFiles::html, render_html, "Write one page with plots",
                 "<title>vkdrift: "},
    ReportFormat{"--sarif", &ReportFiles::sarif, render_sarif,
                 "Write the findings by line as SARIF 2.1", R"("name":"vkdrift")"},
    ReportFormat{"--benchmark-json", &ReportFiles::benchmark_json, render_benchmark_json,
                 "Write Google Benchmark's JSON", R"("executable":"vkdrift")"}};

void remove_if_marked(const std::string& file, std::string_view mark) {
  std::error_code absent;
  // Standard output may be a file that is being appended to.
  if (file.starts_with("/dev/") || !fs::is_regular_file(file, absent)) return;
  std::string start(200, ' ');
  std::ifstream(file).read(start.data(), std::ssize(start));
  const std::size_t place = start.find(mark);
  if (place == std::string::npos || start.find("vkdrift", place) >= place + 32) return;
  // A link stays one.
  if (fs::is_symlink(file, absent)) return fs::resize_file(file, 0, absent);
  fs::remove(file, absent);
}

}  // namespace

bool ReportFiles::any() const {
  return std::ranges::any_of(
      formats, [this](const ReportFormat& format) { return !(this->*format.file).empty(); });
}

Flags report_flags(ReportFiles& files) {
  Flags flags;
  for (const ReportFormat& format : formats)
    flags.push_back(
        {std::string(format.flag), path_value(files.*format.file), std::string(format.help)});
  return in_group("Writing", flags);
}

void remove_earlier_reports(const Words& arguments) {
  if (contains(arguments, "--help") || contains(arguments, "-h")) return;
  // The flags of a program are its own.
  if (!arguments.empty() && arguments[0] == "capture") return;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::size_t equals = arguments[i].find('=');
    const auto* format =
        std::ranges::find(formats, arguments[i].substr(0, equals), &ReportFormat::flag);
    if (format == formats.end() || format->mark.empty()) continue;
    const std::string next = i + 1 < arguments.size() ? arguments[i + 1] : "";
    remove_if_marked(equals != std::string::npos ? arguments[i].substr(equals + 1) : next,
                     format->mark);
  }
}

void check_output_file(std::string_view flag, const std::string& file,
                       const std::set<std::string>& inputs) {
  if (file.empty()) return;
  if (file == "-")
    throw UsageError(fmt::format("{} takes a file; for standard output, name /dev/stdout", flag));
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (fs::equivalent(input, file, absent))
      throw UsageError(fmt::format("{} would overwrite {}, which this run reads; name another file",
                                   flag, input));
  }
  try {
    check_writable(file);
  } catch (const std::system_error& error) {
    throw UsageError(error.what());
  }
}

void check_report_files(const ReportFiles& files, const std::set<std::string>& inputs) {
  std::map<fs::path, std::string_view> flags;
  for (const ReportFormat& format : formats) {
    const std::string& file = files.*format.file;
    check_output_file(format.flag, file, inputs);
    std::error_code ignored;
    if (file.empty() || fs::is_other(file, ignored)) continue;
    const auto [earlier, is_new] =
        flags.emplace(fs::weakly_canonical(fs::absolute(file)), format.flag);
    if (!is_new)
      throw UsageError(fmt::format("{} and {} both name {}; give each its own file",
                                   earlier->second, format.flag, file));
  }
}

void write_reports(const ReportFiles& files, const Report& report) {
  std::exception_ptr failure;
  for (const ReportFormat& format : formats) {
    const std::string& file = files.*format.file;
    // An old file is worth more than one from a run that was stopped before its first row.
    const bool has_nothing = report.results.rows.empty() && report.results.was_interrupted();
    if (file.empty() || (has_nothing && fs::is_regular_file(file))) continue;
    try {
      write_atomically(file, {format.render(report)});
    } catch (const std::system_error&) {
      if (!failure) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace vkdrift
