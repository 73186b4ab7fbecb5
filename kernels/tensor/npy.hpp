#pragma once

#include <filesystem>
#include <istream>
#include <string>

#include "kernels/tensor/npy_header.hpp"
#include "kernels/tensor/tensor.hpp"

// float64 is read as f32 and integers of any width as i32. An integer that does not fit is refused.

namespace vkdrift {

struct NpySummary {
  TensorType type;         ///< as it is read
  std::string file_dtype;  ///< "float64"
  std::size_t rounded = 0;
  std::size_t overflowed = 0;  ///< among the rounded
  bool is_mask = false;        ///< of bytes that are all 0 or 1
};

/// Goes through the values only where they are converted, and keeps none.
NpySummary summarise_npy(std::istream& file);
NpySummary summarise_npy(const std::filesystem::path& path);

Tensor read_npy(std::istream& file);
Tensor read_npy(const std::filesystem::path& path);

}  // namespace vkdrift
