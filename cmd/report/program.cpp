#include <fmt/format.h>

#include "cmd/report/numbers.hpp"
#include "cmd/report/phrases.hpp"
#include "cmd/report/terminal.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {
namespace {

constexpr std::size_t most_listed = 5;

struct Replay {
  const Row* row;
  CapturedRow captured;

  [[nodiscard]] double nanoseconds() const {
    return row->time ? row->time->median_ns * static_cast<double>(captured.count) : 0;
  }
  [[nodiscard]] double nmse() const {
    return captured.drift ? captured.drift->nmse.value_or(0) : 0;
  }
  [[nodiscard]] bool went_wrong() const { return captured.drift && captured.drift->is_wrong(); }
  [[nodiscard]] std::string label() const {
    return plain_text(fmt::format("{}, dispatch {}", row->case_name, captured.dispatch));
  }
};

using Replays = std::vector<Replay>;

Replays greatest(Replays replays, double (Replay::*figure)() const) {
  std::erase_if(replays, [&](const Replay& one) { return !((one.*figure)() > 0); });
  std::ranges::stable_sort(replays, std::greater(), figure);
  replays.resize(std::min(replays.size(), most_listed));
  return replays;
}

std::string render_time_shares(const Replays& replays, const Palette& palette) {
  using enum Align;
  double total = 0;
  for (const Replay& one : replays) total += one.nanoseconds();
  if (total == 0) return "";
  Table table({left, right, right, right});
  table.add_header({"", "count", "each", "share"});
  for (const Replay& one : greatest(replays, &Replay::nanoseconds)) {
    const std::size_t count = one.captured.count;
    table.add({{one.row->case_name},
               {std::to_string(count)},
               {format_duration(one.nanoseconds() / static_cast<double>(count))},
               {format_share(one.nanoseconds() / total)}});
  }
  const auto untimed = std::ranges::count(replays, 0.0, &Replay::nanoseconds);
  return fmt::format(
      "{} {} on this device{}\n{}\n", palette.paint("Where the GPU time goes:", Tone::strong),
      format_duration(total),
      untimed > 0 ? fmt::format(", without {} untimed", counted(untimed, "case")) : "",
      table.render(palette));
}

std::string render_drifts(const Replays& replays, const Palette& palette) {
  using enum Align;
  const Replays worst = greatest(replays, &Replay::nmse);
  if (worst.empty()) return "";
  Table table({left, right, right, right});
  table.add_header({"", "NMSE", "max error", "of bound"});
  for (const Replay& one : worst) {
    const Drift drift = one.captured.drift.value_or(Drift());
    table.add({{one.row->case_name},
               {format_figure(one.nmse())},
               {format_figure(drift.max_abs)},
               {format_share(drift.bound_used)}});
  }
  return palette.paint("What drifts most in the program's own results:", Tone::strong) + '\n' +
         table.render(palette) + '\n';
}

std::string render_firsts(const Replays& replays, const Palette& palette) {
  std::string text;
  if (const auto wrong = std::ranges::find_if(replays, &Replay::went_wrong); wrong != replays.end())
    text += fmt::format("{} {}, on {}.\n", palette.paint("The first to go wrong:", Tone::bad),
                        wrong->label(), plain_text(wrong->captured.device));
  const auto is_finite = [](const Replay& one) { return one.captured.non_finite.empty(); };
  if (const auto first = std::ranges::find_if_not(replays, is_finite); first != replays.end())
    text += fmt::format("{} {}, made {}.\n",
                        palette.paint("The first to leave the finite numbers:", Tone::warning),
                        first->label(), plain_text(first->captured.non_finite));
  return text;
}

std::string judged_words(const Replays& replays) {
  std::size_t judged = 0;
  std::size_t partly = 0;
  std::size_t wrong = 0;
  std::size_t replayed = 0;
  std::size_t same = 0;
  for (const Replay& one : replays) {
    const bool is_judged = one.went_wrong() || (one.captured.drift && !one.row->cannot_judge);
    judged += is_judged ? 1 : 0;
    partly +=
        is_judged && !one.went_wrong() && one.row->inspected.value_or(Inspected()).unstable > 0 ? 1
                                                                                                : 0;
    wrong += one.went_wrong() ? 1 : 0;
    replayed += one.captured.same_bytes.has_value() ? 1 : 0;
    same += one.captured.same_bytes == true ? 1 : 0;
  }
  return joined(
             {fmt::format("The program's own results: {} right", judged - wrong - partly),
              partly > 0 ? fmt::format("{} right where they can be judged", partly) : "",
              wrong > 0 ? fmt::format("{} wrong", wrong) : "",
              judged < replays.size() ? fmt::format("{} not judged", replays.size() - judged) : ""},
             ", ") +
         (replayed > 0 ? fmt::format("; {} of {} replays gave the same bytes.\n", same, replayed)
                       : ".\n") +
         "Each shader is its own reference, so a wrong formula passes.\n";
}

}  // namespace

std::string render_program(const std::vector<Row>& rows, const Palette& palette) {
  std::map<std::array<std::string, 2>, Replays> programs;
  for (const Row& row : rows) {
    if (row.captured && row.captured->is_original)
      programs[{row.suite, row.device}].push_back({&row, *row.captured});
  }
  std::string text;
  for (auto& [key, replays] : programs) {
    std::ranges::stable_sort(replays, {}, [](const Replay& one) { return one.captured.dispatch; });
    if (programs.size() > 1) text += plain_text(key[0] + " on " + key[1]) + "\n\n";
    text += render_time_shares(replays, palette) + render_drifts(replays, palette) +
            render_firsts(replays, palette) + judged_words(replays) + '\n';
  }
  return text;
}

}  // namespace vkdrift
