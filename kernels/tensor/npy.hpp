#pragma once

#include <filesystem>
#include <istream>
#include <optional>
#include <string>

#include "kernels/tensor/npy_header.hpp"
#include "kernels/tensor/tensor.hpp"

// Floats and integers are read in the format that is asked for if it is of their kind, and
// otherwise as f32 and i32. An integer that does not fit is refused.

namespace vkdrift {

struct NpySummary {
  TensorType type;         ///< as it is read
  std::string file_dtype;  ///< "float64"
  std::size_t rounded = 0;
  std::size_t overflowed = 0;  ///< among the rounded
  bool is_mask = false;        ///< of bytes that are all 0 or 1
};

/// Goes through the values only where they are converted, and keeps none.
NpySummary summarise_npy(std::istream& file, DType asked = DType::f32);
NpySummary summarise_npy(const std::filesystem::path& path, DType asked = DType::f32);

/// By default float16 stays f16, and other floats become f32.
Tensor read_npy(std::istream& file, std::optional<DType> asked = {});
Tensor read_npy(const std::filesystem::path& path, std::optional<DType> asked = {});

/// By its name or its first bytes. Any other file is raw little-endian elements.
bool is_numpy_file(const std::filesystem::path& path);
void check_raw_size(const std::filesystem::path& path, const TensorType& type);
Tensor read_raw(const std::filesystem::path& path, const TensorType& type);

/// A NumPy file's bytes, in f32 for a format that NumPy lacks.
std::string npy_bytes(const Tensor& tensor);

}  // namespace vkdrift
