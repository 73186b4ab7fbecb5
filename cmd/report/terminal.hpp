#pragma once

#include <span>
#include <string>
#include <vector>

#include "cmd/report/console.hpp"
#include "cmd/report/report.hpp"
#include "cmd/results/results.hpp"

// A run as text: the devices, a table per case, and the ending.

namespace vkdrift {

std::string render_devices(const std::vector<DeviceRecord>& devices, const Palette& palette);

std::string render_case_title(const Row& row, const Palette& palette);

/// Each of the rows' warnings once.
std::string render_warnings(std::span<const Row> rows, const Palette& palette);

/// `rows` are those of one case.
std::string render_case(std::span<const Row> rows, const Palette& palette);

/// Each row that needs attention, with its worst element and its command; then the counts.
std::string render_ending(const std::vector<Row>& rows, const RerunCommand& rerun,
                          const Palette& palette);

/// Empty unless some row ran on several devices.
std::string render_matrix(const Results& results, const Palette& palette);

/// What `run` printed, from its results.
std::string render_stored(const Report& report, const Palette& palette);

}  // namespace vkdrift
