#pragma once

#include <map>
#include <string>
#include <string_view>
#include "cmd/report/report.hpp"

// The files that other tools read.

namespace vkdrift {

/// A test case for each row, a missing one too, and a test suite for each suite and device.
std::string render_junit(const Report& report);

/// Google Benchmark's format, with each sample of a timed row as a repetition.
std::string render_benchmark_json(const Report& report);

/// One result for each finding at its lines, however many rows have it.
std::string render_sarif(const Report& report);

/// GitHub takes 65536 characters in a comment, and the poster may add some.
constexpr std::size_t markdown_limit = 60000;
/// The verdict, then what needs attention, then folded away as many rows as fit the limit.
std::string render_markdown(const Report& report);

/// One page that loads nothing, and shows all but its filter without scripts.
std::string render_html(const Report& report);

/// The files of cmd/report/html/assets/ by name. The build embeds them.
const std::map<std::string_view, std::string_view>& page_assets();

}  // namespace vkdrift
