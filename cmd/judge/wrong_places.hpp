#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>
#include "cmd/results/row.hpp"
#include "kernels/tensor/shape.hpp"

namespace vkdrift {

/// Where an output's wrong elements lie, in constant memory. Add and merge in index order.
class WrongPlaces {
 public:
  void add(std::size_t index, const Shape& shape);
  void merge(const WrongPlaces& later);

  /// The smallest simple region that holds them all: "the last column", "from index 65536 on".
  /// Empty if there are none, or if the output is one element.
  [[nodiscard]] std::string describe(const Shape& shape) const;

 private:
  /// The tightest progression through some positions.
  struct Spread {
    std::size_t low = SIZE_MAX;
    std::size_t high = 0;
    std::size_t step = 0;  ///< 0 for a single position

    void merge(const Spread& other);
    [[nodiscard]] std::size_t size() const { return step == 0 ? 1 : (high - low) / step + 1; }
    /// Empty if it is all of `extent`.
    [[nodiscard]] std::string describe(const std::string& unit, std::size_t extent) const;
  };

  struct Region {
    std::size_t size = SIZE_MAX;
    std::string text;
  };

  [[nodiscard]] Region by_axes(const Shape& shape) const;
  [[nodiscard]] Region by_index(std::size_t elements) const;

  std::size_t count_ = 0;
  unsigned lanes_ = 0;  ///< bit i: an index is i modulo 4
  Spread indices_;
  std::array<Spread, max_rank> axes_;
};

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
