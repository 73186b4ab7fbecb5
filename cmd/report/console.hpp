#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace vkdrift {

enum class Tone : std::uint8_t { plain, strong, faint, good, warning, bad };

/// Colours text, or leaves it alone.
struct Palette {
  bool coloured = false;

  /// Colour only on a terminal, and not under NO_COLOR.
  static Palette for_standard_output();

  [[nodiscard]] std::string paint(std::string_view text, Tone tone) const;
};

/// One line on standard error that is rewritten in place. Silent unless that is a terminal.
class Progress {
 public:
  explicit Progress(std::size_t total);
  ~Progress() { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void show(std::size_t current, std::string_view activity) const;
  /// Call before printing anything else.
  void clear() const;

 private:
  std::size_t total_;
  bool visible_;
};

}  // namespace vkdrift
