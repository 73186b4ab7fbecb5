#include "cmd/judge/wrong_places.hpp"

#include <algorithm>

namespace vkdrift {

namespace {

constexpr std::size_t most_lines = 32;
constexpr std::size_t most_columns = 64;

struct Grid {
  explicit Grid(const Shape& shape)
      : width(shape.empty() ? 1 : shape.back()),
        height(element_count(shape) / width),
        cell_width(ceil_div(width, most_columns)),
        cell_height(ceil_div(height, most_lines)) {}

  std::size_t width;
  std::size_t height;
  std::size_t cell_width;
  std::size_t cell_height;
};

}  // namespace

void WrongGrid::add(std::size_t index, const Shape& shape) {
  const Grid grid(shape);
  counts_.resize(most_lines * most_columns);
  ++counts_[index / grid.width / grid.cell_height * most_columns +
            index % grid.width / grid.cell_width];
}

void WrongGrid::merge(const WrongGrid& other) {
  counts_.resize(std::max(counts_.size(), other.counts_.size()));
  for (std::size_t i = 0; i < other.counts_.size(); ++i) counts_[i] += other.counts_[i];
}

std::optional<WrongMap> WrongGrid::draw(const Shape& shape) const {
  if (counts_.empty()) return std::nullopt;
  const Grid grid(shape);
  WrongMap map{.size = {grid.height, grid.width}, .cell = {grid.cell_height, grid.cell_width}};
  for (std::size_t y = 0; y * grid.cell_height < grid.height; ++y) {
    std::string& line = map.lines.emplace_back();
    for (std::size_t x = 0; x * grid.cell_width < grid.width; ++x) {
      const std::size_t elements = std::min(grid.cell_height, grid.height - y * grid.cell_height) *
                                   std::min(grid.cell_width, grid.width - x * grid.cell_width);
      line += ".123456789"[ceil_div(9 * counts_[y * most_columns + x], elements)];
    }
  }
  return map;
}

}  // namespace vkdrift
