#include "cmd/report/console.hpp"

#include <fmt/core.h>

#include <array>
#include <iostream>
#include "cmd/text/plain_text.hpp"
#include "kernels/platform/process.hpp"
#include "kernels/platform/terminal.hpp"

namespace vkdrift {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

bool takes_escapes(std::FILE* stream) {
  return is_terminal(stream) && environment("TERM") != "dumb";
}

}  // namespace

Palette Palette::for_standard_output() {
  return {.coloured = takes_escapes(stdout) && environment("NO_COLOR").empty()};
}

std::string Palette::paint(std::string_view text, Tone tone) const {
  constexpr std::array codes{"0", "1", "2", "32", "33", "1;31"};
  if (!coloured || tone == Tone::plain) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<std::size_t>(tone)], text);
}

Progress::Progress(std::size_t total) : total_(total), visible_(takes_escapes(stderr)) {}

void Progress::show(std::size_t current, std::string_view activity) const {
  if (!visible_) return;
  // A line that wrapped could not be erased.
  const std::string line = fmt::format("[{}/{}] {}", current, total_, plain_text(activity));
  std::cerr << fmt::format("{}{:.{}}", erase_line, line, terminal_width(stderr) - 1);
}

void Progress::clear() const {
  if (visible_) std::cerr << erase_line;
}

}  // namespace vkdrift
