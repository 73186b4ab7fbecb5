#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>
#include "kernels/lists.hpp"

namespace vkdrift {

using Shape = std::vector<std::size_t>;

constexpr std::size_t max_rank = 8;
/// Shaders index with 32 bits and round counts up to whole workgroups, so they need headroom.
constexpr std::size_t max_elements = (std::size_t{1} << 31U) - 1;

constexpr std::size_t ceil_div(std::size_t a, std::size_t b) { return (a + b - 1) / b; }
constexpr std::size_t round_up(std::size_t a, std::size_t b) { return ceil_div(a, b) * b; }

std::size_t element_count(const Shape& shape);

/// Why no tensor can have this shape, or nothing. Safe on extents whose product overflows.
std::optional<std::string> why_too_large(const Shape& shape);

Shape row_major_strides(const Shape& shape);

/// The coordinates of a row-major position.
Shape unravel(std::size_t index, const Shape& shape);

/// NumPy's broadcasting; nothing where the shapes disagree.
std::optional<Shape> broadcast(const Shape& a, const Shape& b);

/// "[2, 3]"
std::string format_shape(const Shape& shape);

}  // namespace vkdrift
