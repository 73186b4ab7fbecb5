#pragma once

#include <set>
#include <span>
#include <string>
#include "cmd/report/report.hpp"
#include "cmd/report/table.hpp"

namespace vkdrift {

// The words that all formats share. None of them is escaped.

/// Without the empty parts.
std::string joined(std::vector<std::string> parts, std::string_view separator);

Tone tone_of(Status status);
Tone tone_of(const RowChange& change);

/// The variant's name and parameters.
std::string variant_label(const Row& row);
/// "suite/case n=8"
std::string case_label(const Row& row);
/// "add(f32 [2], f32 [2])"
std::string call_label(const Row& row);

/// "name; driver; copies 12 GB/s"
std::string device_words(const DeviceRecord& device);
/// Each of the rows' warnings once.
std::set<std::string> warnings_of(std::span<const Row> rows);

/// "2 passes, 12 MB, 340 instructions"
std::string cost_words(const Costs& costs);
/// What is worth knowing beside a row's figures.
std::string note_of(const Row& row);
/// "worst at [3]: got 0, want 1, allowed error 0.1"; empty unless elements are wrong.
std::string worst_words(const Row& row);

/// "sum.comp:12: race: invocation 1 ..."
std::string finding_words(const LineFinding& finding);
/// Those words for each of a row's faults or notes, and under them its lines of source.
std::vector<std::string> finding_lines(const Row& row, Severity severity);

/// "5 rows: 4 pass, 1 fail"
std::string status_counts(std::span<const Row> rows, const Palette& palette = {});
/// "3 same, 1 slower, 1 missing"
std::string change_counts(const Comparison& comparison);

/// "slower", "drift grew", "missing" and so on; empty where nothing was compared but drift.
std::string verdict_words(const RowChange& change);
std::string verdict_with_ratio(const RowChange& change);
/// "+52% (+45% to +60%), median 1.00 ms to 1.52 ms", the growth of drift and the notes.
std::string change_words(const RowChange& change);
/// Those that a reader should see: failing ones first, and none that are the same or inconclusive
/// without being suspect or far slower.
std::vector<const RowChange*> notable_changes(const Comparison& comparison);

/// Whether the run was interrupted, and how many of its shards are not here; empty for a whole one.
std::string gap_words(const Results& results);

struct Headline {
  std::string_view words;  ///< "passed" only if the rows and the comparison would let CI pass
  Tone tone;
};

Headline headline_of(const Report& report);

/// A header, and then a line for each id that several devices of its back end ran or could have.
/// Empty unless there is such an id.
std::vector<std::vector<Cell>> device_matrix(const Results& results);

}  // namespace vkdrift
