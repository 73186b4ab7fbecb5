#pragma once

#include <cstddef>
#include <istream>
#include <stdexcept>
#include <string>

#include "kernels/tensor/tensor.hpp"

namespace vkdrift {

/// The message says what is wrong with the file and how to mend it, but not its path.
class NpyError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

constexpr std::string_view npy_magic = "\x93NUMPY";

/// How a NumPy file holds its elements.
struct NpyLayout {
  char kind = 'f';  ///< f, i, u or b
  std::size_t element_size = 4;
  bool is_big_endian = false;
  bool is_fortran_order = false;
  Shape shape;
};

/// Checks that the file is as long as its header says, and leaves it at the first element.
NpyLayout read_npy_header(std::istream& file);

/// What precedes a tensor's bytes in a NumPy file.
std::string npy_header(const TensorType& type);

}  // namespace vkdrift
