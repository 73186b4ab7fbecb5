#include <fmt/format.h>

#include "cmd/measure/rounds.hpp"
#include "cmd/report/numbers.hpp"
#include "cmd/report/phrases.hpp"
#include "cmd/report/summary.hpp"

namespace vkdrift {
namespace {

constexpr std::size_t lines_of_contrast = 6;
constexpr std::size_t lines_of_winners = 16;
constexpr double widest_rankable_spread = 0.05;

struct Contrast {
  std::string_view title;
  std::array<std::string_view, 2> labels;
  std::string_view variant_prefix;
  std::string_view rival;
};

constexpr std::array contrasts{
    Contrast{"Packed against unpacked", {"packed", "unpacked"}, "packed", "unpacked"},
    Contrast{"atomicAdd against CAS", {"atomicAdd", "CAS"}, "atomic-", "cas"},
    Contrast{"Fused against unfused mean", {"fused", "unfused"}, "fused", "unfused"}};

/// Two rows of one case, device and precision.
struct Duel {
  const Row* one;
  const Row* rival;
};

bool is_noisy(const Timing& time) { return relative_spread(time) > widest_rankable_spread; }

std::size_t input_elements(const Duel& duel) {
  std::size_t count = 0;
  for (const InputRecord& input : duel.one->inputs) count += input.type.count();
  return count;
}

/// The largest of each kind, device by device.
template <typename Kind>
std::vector<Duel> largest_by(const std::vector<Duel>& duels, Kind kind_of, std::size_t most) {
  std::vector<Duel> kept;
  for (const Duel& duel : duels) {
    const auto like = std::ranges::find_if(kept, [&](const Duel& other) {
      return other.one->device == duel.one->device && kind_of(*other.one) == kind_of(*duel.one);
    });
    if (like == kept.end()) {
      kept.push_back(duel);
    } else if (input_elements(duel) > input_elements(*like)) {
      *like = duel;
    }
  }
  std::ranges::stable_partition(kept, [](const Duel& duel) { return duel.one->backend != "cpu"; });
  kept.resize(std::min(kept.size(), most));
  return kept;
}

std::string ratio_words(double own_ns, double rival_ns) {
  return own_ns <= rival_ns ? format_figure(rival_ns / own_ns) + "x faster"
                            : format_figure(own_ns / rival_ns) + "x slower";
}

Cell ratio_cell(const Timing& own, const Timing& rival) {
  const std::string words = ratio_words(own.median_ns, rival.median_ns);
  if (own.ci95_ns[1] < rival.ci95_ns[0] || rival.ci95_ns[1] < own.ci95_ns[0])
    return {words, Tone::strong};
  if (is_noisy(own) || is_noisy(rival)) return {words + "?", Tone::faint};
  return {format_figure(rival.median_ns / own.median_ns) + "x, a tie"};
}

std::vector<Cell> duel_cells(const Duel& duel) {
  const auto& [one, rival] = duel;
  const auto ulp_of = [](const Row* row) {
    return row->drift ? format_figure(row->drift->max_ulp) : "";
  };
  std::vector<Cell> cells{{one->backend + " " + one->precision},  {case_label(*one)}, {}, {}, {},
                          {ulp_of(one) + " and " + ulp_of(rival)}};
  if (!one->time || !rival->time || one->time->median_ns <= 0 || rival->time->median_ns <= 0)
    return cells;
  const Timing& time = *one->time;
  cells[2] = {format_duration(time.median_ns)};
  cells[3] = {format_duration(rival->time->median_ns)};
  cells[4] = ratio_cell(time, *rival->time);
  if (time.pack_ns && time.unpack_ns)
    cells.push_back(
        {format_duration(*time.pack_ns + *time.unpack_ns) + " to pack and unpack", Tone::faint});
  return cells;
}

std::string render_duels(std::string_view title, std::array<std::string_view, 2> labels,
                         const std::vector<Duel>& duels, bool names_variants,
                         const Palette& palette) {
  using enum Align;
  if (duels.empty()) return "";
  Table table({left, left, right, right, left, left, left});
  std::vector<std::string> header{"", "", "", "", "", "max ULP"};
  if (duels[0].one->time) {
    std::ranges::copy(labels, header.begin() + 2);
    header[4] = "ratio";
  }
  table.add_header(header);
  for (const Duel& duel : duels) {
    std::vector<Cell> cells = duel_cells(duel);
    cells.resize(header.size() + 1);
    if (names_variants)
      cells.back() = {variant_label(*duel.one) + ", " + variant_label(*duel.rival)};
    table.add(std::move(cells));
  }
  return palette.paint(title, Tone::strong) + '\n' + table.render(palette) + '\n';
}

/// The passing rows that compete, fastest first.
std::vector<std::vector<const Row*>> fields_of(std::span<const Row> rows) {
  std::vector<std::vector<const Row*>> fields;
  for (const auto point : cases_of(rows, Grain::point)) {
    std::map<std::array<std::string, 2>, std::size_t> places;
    for (const Row& row : point) {
      if (row.status != Status::pass) continue;
      const auto [place, is_new] = places.try_emplace({row.device, row.precision}, fields.size());
      (is_new ? fields.emplace_back() : fields[place->second]).push_back(&row);
    }
  }
  for (auto& field : fields) {
    std::ranges::stable_sort(
        field, {}, [](const Row* row) { return row->time ? row->time->median_ns : HUGE_VAL; });
  }
  return fields;
}

}  // namespace

std::string render_contrasts(std::span<const Row> rows, const Palette& palette) {
  const auto fields = fields_of(rows);
  std::string text;
  for (const Contrast& contrast : contrasts) {
    std::vector<Duel> duels;
    for (const auto& field : fields) {
      const auto one = std::ranges::find_if(
          field, [&](const Row* row) { return row->variant.starts_with(contrast.variant_prefix); });
      const auto rival = std::ranges::find(field, contrast.rival, &Row::variant);
      if (one != field.end() && rival != field.end()) duels.push_back({*one, *rival});
    }
    const auto kind = [](const Row& row) { return std::tie(row.variant, row.precision); };
    text += render_duels(contrast.title, contrast.labels,
                         largest_by(duels, kind, lines_of_contrast), false, palette);
  }
  return text;
}

std::string render_winners(std::span<const Row> rows, const Palette& palette) {
  std::vector<Duel> duels;
  for (const auto& field : fields_of(rows)) {
    const auto next = std::ranges::find_if(
        field, [&](const Row* row) { return row->time && row->variant != field[0]->variant; });
    if (next != field.end()) duels.push_back({field[0], *next});
  }
  const auto kind = [](const Row& row) { return std::tie(row.op); };
  return render_duels("The fastest against the next", {"fastest", "next"},
                      largest_by(duels, kind, lines_of_winners), true, palette);
}

std::string render_noise(std::span<const Row> rows, bool has_marks, const Palette& palette) {
  const auto timed =
      std::ranges::count_if(rows, [](const Row& row) { return row.time.has_value(); });
  const auto noisy =
      std::ranges::count_if(rows, [](const Row& row) { return row.time && is_noisy(*row.time); });
  if (noisy == 0) return "";
  return palette.paint(
             fmt::format("{} of {} times are uncertain by over {}, too noisy to rank close rows{}. "
                         "Try --time-budget 1.",
                         noisy, timed, format_share(widest_rankable_spread),
                         has_marks ? " (marked ?)" : ""),
             Tone::warning) +
         '\n';
}

}  // namespace vkdrift
