#include "cmd/text/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include "cmd/text/plain_text.hpp"

namespace vkdrift {
namespace {

constexpr std::size_t longest_shown = 60;

/// Levenshtein's, with a swap of neighbours as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] = std::min({cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1),
                             cost[i - 1][j] + 1, cost[i][j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

}  // namespace

std::string printable(std::string_view text) { return plain_text(text.substr(0, longest_shown)); }

std::optional<std::size_t> position_of(std::string_view given, const Names& names) {
  auto found = std::ranges::find(names, given);
  if (found != names.end()) return found - names.begin();
  const auto is_meant = [&](std::string_view name) { return spells(given, name); };
  found = std::ranges::find_if(names, is_meant);
  const auto is_rival = [&](std::string_view name) { return name != *found && is_meant(name); };
  if (found == names.end() || std::ranges::any_of(names, is_rival)) return std::nullopt;
  return found - names.begin();
}

std::optional<std::string_view> nearest_name(std::string_view given, const Names& known) {
  const auto letters = [](std::string_view name) { return folded(name.substr(0, longest_shown)); };
  const auto distance = [&](std::string_view name) {
    return edit_distance(letters(given), letters(name));
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest == known.end() || distance(*nearest) > (nearest->size() + 2) / 3) return std::nullopt;
  return *nearest;
}

std::string unknown_name(std::string_view what, std::string_view given, const Names& known) {
  const std::string start = fmt::format("unknown {} '{}'; ", what, printable(given));
  if (known.empty()) return start + "there are none here, so remove it";
  const std::optional<std::string_view> nearest = nearest_name(given, known);
  return fmt::format(
      "{}{} {}", start,
      nearest ? fmt::format("did you mean '{}'? The choices are", *nearest) : "choose from",
      fmt::join(known, ", "));
}

}  // namespace vkdrift
