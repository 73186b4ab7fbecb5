#pragma once

#include <cstddef>

namespace vkdrift {

/// How many terms a stage of the staged sum folds into one. It is TensorFlow.js's choice: all of
/// up to 30, and otherwise the smallest divisor from the square root on. Where that divisor is far
/// above the root, as for a prime, it is the root instead, and the last window is short.
std::size_t staged_window(std::size_t length);

}  // namespace vkdrift
