#include "cmd/report/table.hpp"

#include <algorithm>
#include "cmd/text/plain_text.hpp"

namespace vkdrift {
namespace {

/// In characters, so that an accent does not shift a column.
std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80; });
}

}  // namespace

void Table::add(std::vector<Cell> line) {
  for (Cell& cell : line) cell.text = plain_text(cell.text);
  lines_.push_back(std::move(line));
}

void Table::add_header(const std::vector<std::string>& titles) {
  std::vector<Cell>& line = lines_.emplace_back();
  for (const std::string& title : titles) line.push_back({title, Tone::faint});
}

std::string Table::render(const Palette& palette) const {
  std::vector<std::size_t> widths(alignments_.size());
  for (const std::vector<Cell>& line : lines_) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      widths.at(i) = std::max(widths.at(i), width_of(line[i].text));
    }
  }
  std::string text;
  for (const std::vector<Cell>& line : lines_) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - width_of(line[i].text), ' ');
      const std::string cell =
          line[i].text.empty() ? "" : palette.paint(line[i].text, line[i].tone);
      text += "  ";
      text += alignments_[i] == Align::left ? cell + padding : padding + cell;
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace vkdrift
