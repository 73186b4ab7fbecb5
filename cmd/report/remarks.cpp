#include <fmt/format.h>

#include "cmd/report/numbers.hpp"
#include "cmd/report/phrases.hpp"
#include "cmd/report/summary.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {
namespace {

std::string remark(std::string_view title, const std::string& text, const Palette& palette) {
  return fmt::format("{} {}\n", palette.paint(title, Tone::strong), plain_text(text));
}

/// The reason that most rows of this status share, with the first of them.
std::string commonest_reason(std::span<const Row> rows, Status status, std::string_view title,
                             const Palette& palette) {
  std::map<std::string_view, std::vector<const Row*>> by_reason;
  for (const Row& row : rows) {
    if (row.status == status) by_reason[row.reason].push_back(&row);
  }
  if (by_reason.empty()) return "";
  const auto& alike = std::ranges::max_element(by_reason, {}, [](const auto& entry) {
                        return entry.second.size();
                      })->second;
  const Row& row = *alike[0];
  std::string example = "as in " + row.id;
  if (row.drift && row.drift->worst)
    example += fmt::format(": got {:g}, want {:g}", row.drift->worst->got, row.drift->worst->want);
  const std::string others =
      by_reason.size() > 1 ? "; and " + counted(by_reason.size() - 1, "other reason") : "";
  return remark(title, fmt::format("{} ({}){}", row.reason, counted(alike.size(), "row"), others),
                palette) +
         "  " + plain_text(example) + '\n';
}

std::string nearest_to_bound(std::span<const Row> rows, const Palette& palette) {
  const auto share_of = [](const Row& row) {
    return row.status == Status::pass && row.drift ? row.drift->bound_used : 0;
  };
  const auto nearest = std::ranges::max_element(rows, {}, share_of);
  if (nearest == rows.end() || share_of(*nearest) == 0) return "";
  return remark("Nearest to its bound:",
                fmt::format("{}, at {}", nearest->id, format_share(share_of(*nearest))), palette);
}

}  // namespace

std::string render_remarks(std::span<const Row> rows, const Palette& palette) {
  return commonest_reason(rows, Status::known_failure, "Known to fail:", palette) +
         commonest_reason(rows, Status::skipped, "Skipped:", palette) +
         nearest_to_bound(rows, palette);
}

}  // namespace vkdrift
