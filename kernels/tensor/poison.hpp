#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "kernels/tensor/tensor.hpp"

namespace vkdrift {

/// The word that fills a buffer before a run, so that an element nobody wrote shows. For floats it
/// is a NaN that arithmetic never makes, and for bool neither 0 nor 1.
constexpr std::uint32_t poison_word(DType dtype) {
  if (dtype == DType::f32) return 0x7fe5'a5a5U;
  return dtype == DType::f16 ? 0x7fa5'7fa5U : 0xa5a5'a5a5U;
}

inline bool is_poison(const Tensor& tensor, std::size_t index) {
  const std::uint32_t word = poison_word(tensor.dtype());
  const std::size_t size = size_of(tensor.dtype());
  return std::memcmp(&tensor.bytes()[index * size], &word, size) == 0;
}

}  // namespace vkdrift
