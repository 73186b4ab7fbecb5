#include "cmd/config/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace vkdrift {
namespace {

constexpr std::size_t longest_shown = 60;

/// Levenshtein's, ignoring letter case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replace = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown(text.substr(0, longest_shown));
  std::replace_if(shown.begin(), shown.end(), [](unsigned char c) { return std::iscntrl(c); }, '?');
  return shown;
}

std::string unknown_name(std::string_view what, std::string_view given, const Names& known) {
  const std::string shown = printable(given);
  const std::string start = fmt::format("unknown {} '{}'; ", what, shown);
  if (known.empty()) return start + "there are none here, so remove it";

  const auto nearest = *std::min_element(known.begin(), known.end(), [&](auto a, auto b) {
    return edit_distance(shown, a) < edit_distance(shown, b);
  });
  const bool close = edit_distance(shown, nearest) <= (nearest.size() + 2) / 3;
  return start +
         (close ? fmt::format("did you mean '{}'? The choices are", nearest) : "choose from") +
         fmt::format(" {}", fmt::join(known, ", "));
}

}  // namespace vkdrift
