#include "cmd/report/table.hpp"

#include <algorithm>
#include "cmd/text/plain_text.hpp"

namespace vkdrift {

void Table::add(std::vector<Cell> line) {
  for (Cell& cell : line) cell.text = plain_text(cell.text);
  lines_.push_back(std::move(line));
}

std::string Table::render(const Palette& palette) const {
  std::vector<std::size_t> widths(alignments_.size());
  for (const std::vector<Cell>& line : lines_) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      widths.at(i) = std::max(widths.at(i), line[i].text.size());
    }
  }
  std::string text;
  for (const std::vector<Cell>& line : lines_) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - line[i].text.size(), ' ');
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
