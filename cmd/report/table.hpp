#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cmd/report/console.hpp"

namespace vkdrift {

enum class Align : std::uint8_t { left, right };

struct Cell {
  std::string text;
  Tone tone = Tone::plain;
};

/// Indented columns of text, each as wide as its widest cell.
class Table {
 public:
  explicit Table(std::vector<Align> alignments) : alignments_(std::move(alignments)) {}

  /// A line may have fewer cells than there are columns.
  void add(std::vector<Cell> line);
  void add_header(const std::vector<std::string>& titles);

  [[nodiscard]] std::string render(const Palette& palette) const;

 private:
  std::vector<Align> alignments_;
  std::vector<std::vector<Cell>> lines_;
};

}  // namespace vkdrift
