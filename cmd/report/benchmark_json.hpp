#pragma once

#include <string>
#include "cmd/report/report.hpp"

namespace vkdrift {

/// Google Benchmark's format, with each sample of a timed row as a repetition.
std::string render_benchmark_json(const Report& report);

}  // namespace vkdrift
