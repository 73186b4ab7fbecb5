#pragma once

#include <string>
#include "cmd/report/report.hpp"

// The files that other tools read.

namespace vkdrift {

/// A test case for each row, a missing one too, and a test suite for each suite and device.
std::string render_junit(const Report& report);

/// Google Benchmark's format, with each sample of a timed row as a repetition.
std::string render_benchmark_json(const Report& report);

/// GitHub takes 65536 characters in a comment, and the poster may add some.
constexpr std::size_t markdown_limit = 60000;
/// The verdict, then what needs attention, then folded away as many rows as fit the limit.
std::string render_markdown(const Report& report);

}  // namespace vkdrift
