#pragma once

#include <cstddef>

namespace vkdrift {

/// From [rows, columns] to [columns, rows], for elements of four bytes. The two must not overlap.
/// It prefetches as much again after the source.
void transpose_words(const void* source, std::size_t rows, std::size_t columns, void* target);

}  // namespace vkdrift
