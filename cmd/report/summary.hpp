#pragma once

#include <span>
#include <string>

#include "cmd/report/console.hpp"
#include "cmd/results/row.hpp"

// What a run with too many rows to read has shown. Each part has a limit on its lines.

namespace vkdrift {

constexpr bool is_long_run(std::size_t rows) { return rows > 30; }

/// Packed against unpacked, atomicAdd against CAS and fused against unfused, on the largest cases.
std::string render_contrasts(std::span<const Row> rows, const Palette& palette);

/// The two fastest variants on each op's largest case.
std::string render_winners(std::span<const Row> rows, const Palette& palette);

/// The passing row nearest to its bound, and the commonest known failures and skips.
std::string render_remarks(std::span<const Row> rows, const Palette& palette);

/// One line if any times are too noisy to rank. The two tables above mark such ratios.
std::string render_noise(std::span<const Row> rows, bool has_marks, const Palette& palette);

}  // namespace vkdrift
