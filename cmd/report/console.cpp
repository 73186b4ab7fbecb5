#include "cmd/report/console.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <iostream>
#include "cmd/text/plain_text.hpp"

namespace vkdrift {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Palette Palette::for_standard_output() {
  return {.coloured = is_terminal(STDOUT_FILENO) && environment("NO_COLOR").empty()};
}

std::string Palette::paint(std::string_view text, Tone tone) const {
  constexpr std::array codes{"0", "1", "2", "32", "33", "1;31"};
  if (!coloured || tone == Tone::plain) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<std::size_t>(tone)], text);
}

Progress::Progress(std::size_t total) : total_(total), visible_(is_terminal(STDERR_FILENO)) {}

void Progress::show(std::size_t current, std::string_view activity) const {
  if (!visible_) return;
  // A line that wrapped could not be erased.
  const std::string line = fmt::format("[{}/{}] {}", current, total_, plain_text(activity));
  std::cerr << fmt::format("{}{:.{}}", erase_line, line, terminal_width() - 1);
}

void Progress::clear() const {
  if (visible_) std::cerr << erase_line;
}

}  // namespace vkdrift
