#pragma once

#include <span>
#include <string>
#include <vector>

#include "cmd/report/console.hpp"
#include "cmd/report/report.hpp"
#include "cmd/results/explanation.hpp"
#include "cmd/results/profile.hpp"
#include "cmd/results/tuning.hpp"

// What the commands print. A run is its devices, a table per case, and the ending.

namespace vkdrift {

std::string render_devices(const std::vector<DeviceRecord>& devices, const Palette& palette);

std::string render_case_title(const Row& row, const Palette& palette);

/// Each of the rows' warnings once.
std::string render_warnings(std::span<const Row> rows, const Palette& palette);

/// `rows` are those of one case.
std::string render_case(std::span<const Row> rows, const Palette& palette);

/// Each row that needs attention, with its worst element and its command; a summary of a long run;
/// then the counts. Where no tables went before, it is the summary alone, within 47 lines.
std::string render_ending(const Report& report, const Palette& palette, bool has_tables = true);

/// Where a captured program's time goes, what drifts most, and what went wrong first. Empty for
/// other rows.
std::string render_program(const std::vector<Row>& rows, const Palette& palette);

/// Empty unless some row ran on several devices.
std::string render_matrix(const Results& results, const Palette& palette);

/// What `run` printed, from its results.
std::string render_stored(const Report& report, const Palette& palette);

/// The rows that changed, what was not gated, and the counts.
std::string render_changes(const Report& report, const Comparison& comparison,
                           const Palette& palette);

/// Each row's time and drift beside those of its last run under --watch.
std::string render_against_last_save(const Comparison& comparison, const Palette& palette);

/// Which passing variant is fastest over which points of one swept case. Empty unless there are
/// several points and timings.
std::string render_sweep(std::span<const Row> rows, const Palette& palette);

/// What became of the candidates, and the finalists' speed beside their drift.
std::string render_tuning(const Tuning& tuning, const Palette& palette);

std::string render_explanation(const Explanation& explanation, const Palette& palette);

std::string render_profile(const Profile& profile, const Palette& palette);
/// Only where they differ, side by side.
std::string render_profile_differences(const Profile& one, const Profile& other,
                                       const Palette& palette);

}  // namespace vkdrift
