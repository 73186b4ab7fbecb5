#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cmd/report/console.hpp"
#include "cmd/results/row.hpp"

// A run as text: the devices, a table per case, and the ending.

namespace vkdrift {

std::string render_devices(const std::vector<DeviceRecord>& devices, const Palette& palette);

/// The variant's name and parameters.
std::string variant_label(const Row& row);

std::string render_case_title(const Row& row, const Palette& palette);

/// Each of the rows' warnings once.
std::string render_warnings(std::span<const Row> rows, const Palette& palette);

/// `rows` are those of one case.
std::string render_case(std::span<const Row> rows, const Palette& palette);

using RerunCommand = std::function<std::string(const Row&)>;

/// Each row that needs attention, with its worst element and its command; then the counts.
std::string render_ending(const std::vector<Row>& rows, const RerunCommand& rerun,
                          const Palette& palette);

}  // namespace vkdrift
