#include <fmt/format.h>
#include <algorithm>
#include "cmd/judge/trade_off.hpp"
#include "cmd/report/numbers.hpp"
#include "cmd/report/phrases.hpp"
#include "cmd/report/table.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

namespace {

bool is_wrong(const Row& row) {
  return row.status != Status::pass && row.status != Status::skipped;
}

std::string render_counts(const Tuning& tuning) {
  const auto count = [&](auto holds) { return std::ranges::count_if(tuning.tried, holds); };
  const Row& first = tuning.tried.front();
  return fmt::format(
      "  {} {}: tried {} of {} candidates in {:.1f} s: {} pass, {} dropped as slow, {} wrong, {} "
      "cannot run\n",
      first.backend, first.precision, tuning.tried.size(), tuning.candidates, tuning.seconds,
      count([](const Row& row) { return row.status == Status::pass; }),
      count([](const Row& row) { return row.status == Status::skipped && row.time; }),
      count(is_wrong),
      count([](const Row& row) { return row.status == Status::skipped && !row.time; }));
}

std::string render_finalists(const std::vector<Row>& rows, const Palette& palette) {
  using enum Align;
  Table table({left, right, right, right, right, right, left});
  table.add_header({"variant", "time", "ratio", "RMS error", "max ULP", "of bound"});
  const std::vector<std::size_t> front = trade_off_front(rows);
  const double fastest = passing_time(rows.front());
  for (const std::size_t i : by_speed(rows)) {
    const Drift drift = rows[i].drift.value_or(Drift{});
    const double time = passing_time(rows[i]);
    const Cell slower = contains(front, i) ? Cell{"slower, but more accurate"} : Cell{};
    table.add({{variant_label(rows[i])},
               {format_duration(time)},
               {fastest > 0 ? format_figure(time / fastest) + "x" : ""},
               {format_figure(drift.rms)},
               {format_figure(drift.max_ulp)},
               {format_share(drift.bound_used)},
               i == 0 ? Cell{"winner", Tone::good} : slower});
  }
  return table.render(palette);
}

/// A wrong candidate is a bug that other shapes may bring out in the winner.
std::string render_losers(const Tuning& tuning, const Palette& palette) {
  std::size_t room = 3;
  std::string text;
  for (const auto* rows : {&tuning.finalists, &tuning.tried}) {
    for (const Row& row : *rows) {
      const bool explains =
          is_wrong(row) || (tuning.winner() == nullptr && row.status == Status::skipped);
      if (!explains || room == 0) continue;
      --room;
      text += fmt::format("  {} {}: {}\n", palette.paint(name_of(row.status), Tone::bad),
                          plain_text(variant_label(row)), plain_text(row.reason));
    }
  }
  return text;
}

}  // namespace

std::string render_tuning(const Tuning& tuning, const Palette& palette) {
  const bool has_winner = tuning.winner() != nullptr;
  const std::string without_winner =
      tuning.tried.back().cannot_judge ? "  no winner, since no bound tells right from wrong here\n"
                                       : "  no candidate passes\n";
  return render_case_title(tuning.tried.front(), palette) + render_counts(tuning) +
         (has_winner ? render_finalists(tuning.finalists, palette) : without_winner) +
         render_losers(tuning, palette) +
         render_warnings(has_winner ? tuning.finalists : tuning.tried, palette) + '\n';
}

}  // namespace vkdrift
