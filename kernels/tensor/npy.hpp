#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

#include "kernels/tensor/tensor.hpp"

namespace vkdrift {

/// The message says what is wrong with the file and how to mend it, but not its path.
class NpyError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reads only the header, and checks that the file is as long as the header says.
TensorType read_npy_type(const std::filesystem::path& path);

Tensor read_npy(const std::filesystem::path& path);

/// What precedes a tensor's bytes in a NumPy file.
std::string npy_header(const TensorType& type);

}  // namespace vkdrift
