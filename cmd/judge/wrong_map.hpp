#pragma once

#include <cstddef>
#include <vector>
#include "cmd/results/row.hpp"
#include "kernels/tensor/shape.hpp"

namespace vkdrift {

/// Counts wrong elements on a coarse grid over an output: its last axis across, the others down.
class WrongGrid {
 public:
  void add(std::size_t index, const Shape& shape);
  void merge(const WrongGrid& other);
  /// Nothing if no element was added.
  [[nodiscard]] std::optional<WrongMap> draw(const Shape& shape) const;

 private:
  std::vector<std::size_t> counts_;  ///< empty until one is wrong, as most never are
};

}  // namespace vkdrift
