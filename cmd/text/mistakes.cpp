#include "cmd/text/mistakes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "cmd/outcome.hpp"
#include "cmd/text/names.hpp"
#include "cmd/text/plain_text.hpp"

namespace vkdrift {
namespace {

std::string with_path(const Mistake& mistake) {
  return mistake.path.empty() ? mistake.message
                              : fmt::format("{}: {}", mistake.path.substr(0, 300), mistake.message);
}

UsageError listing(const std::vector<std::string>& lines) {
  if (lines.size() == 1) return UsageError{lines.front()};
  const auto shown = static_cast<std::ptrdiff_t>(std::min(lines.size(), Mistakes::most));
  return UsageError{fmt::format("{}{} mistakes:\n  {}", shown == Mistakes::most ? "the first " : "",
                                shown, fmt::join(lines.begin(), lines.begin() + shown, "\n  "))};
}

}  // namespace

std::string Mistake::describe(std::string_view file) const {
  return plain_text(fmt::format(
      "{}{}: {}{}", file, line > 0 ? fmt::format(":{}", line) : "",
      case_name.empty() ? "" : fmt::format("case '{}': ", printable(case_name)), with_path(*this)));
}

BadInput::BadInput(std::vector<Mistake> mistakes)
    : std::runtime_error(with_path(mistakes.at(0))),
      mistakes_(std::make_shared<const std::vector<Mistake>>(std::move(mistakes))) {}

BadInput::BadInput(std::string path, std::string message)
    : BadInput(std::vector{Mistake{.path = std::move(path), .message = std::move(message)}}) {}

void Mistakes::add(Mistake mistake) {
  // A mistake in the defaults shows in every case.
  const auto is_same = [&](const Mistake& other) {
    return (other.path == mistake.path && other.message == mistake.message) ||
           (!mistake.wanted_key.empty() && other.wanted_key == mistake.wanted_key);
  };
  if (!is_full() && std::ranges::none_of(found_, is_same)) found_.push_back(std::move(mistake));
}

void Mistakes::throw_if_any() const {
  if (!found_.empty()) throw BadInput(found_);
}

void refuse_mistakes(const std::vector<std::string>& lines) {
  if (!lines.empty()) throw listing(lines);
}

void refuse_file(std::string_view file, const BadInput& error) {
  std::vector<std::string> lines;
  for (const Mistake& mistake : error.mistakes()) lines.push_back(mistake.describe(file));
  throw listing(lines);
}

}  // namespace vkdrift
