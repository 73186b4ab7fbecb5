#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "kernels/tensor/half.hpp"
#include "kernels/tensor/strided_view.hpp"
#include "kernels/tensor/tensor.hpp"

// CPU kernels compute on blocks of float or int32_t that stay in the first-level cache. These
// functions move blocks from and to tensors of any format, so a kernel is written once for all.

namespace vkdrift {

constexpr std::size_t block_size = 1024;
/// Elements per range handed to a thread: enough to pay for waking it.
constexpr std::size_t task_size = 32 * block_size;

template <typename T>
struct alignas(64) Block : std::array<T, block_size> {};

/// The instruction set that Highway chose on this processor.
std::string vector_target_name();

/// Points into the tensor if it already holds this type, and otherwise converts into `spare`.
const float* load_block(const Tensor& tensor, std::size_t first, std::size_t count, float* spare);
const std::int32_t* load_block(const Tensor& tensor, std::size_t first, std::size_t count,
                               std::int32_t* spare);

/// Converts into the tensor. Costs nothing if `values` came from block_target and is in place.
void store_block(const float* values, std::size_t count, Tensor& tensor, std::size_t first);
void store_block(const std::int32_t* values, std::size_t count, Tensor& tensor, std::size_t first);

/// Where to compute the values for store_block: in place if the tensor holds this type.
template <typename T>
T* block_target(Tensor& tensor, std::size_t first, T* spare) {
  return tensor.dtype() == dtype_of_value<T> ? tensor.data<T>() + first : spare;
}

/// Like load_block, but always into `target`, and for elements that are `stride` apart.
template <typename T>
void copy_run(const Tensor& tensor, std::size_t first, std::size_t stride, std::size_t count,
              T* target) {
  if (stride != 1) {
    for (std::size_t i = 0; i < count; ++i) target[i] = tensor.get<T>(first + i * stride);
  } else if (const T* values = load_block(tensor, first, count, target); values != target) {
    std::copy_n(values, count, target);
  }
}

/// Like load_block, for the positions [first, first + count) of a view.
template <typename T>
const T* load_block(const Tensor& tensor, const StridedView& view, std::size_t first,
                    std::size_t count, T* spare) {
  const std::size_t stride = view.strides[0];
  const T* result = spare;
  view.for_each_run(first, count, [&](std::size_t done, std::size_t offset, std::size_t length) {
    T* target = spare + done;
    if (stride == 0) {
      std::fill_n(target, length, tensor.get<T>(offset));
    } else if (stride > 1) {
      for (std::size_t i = 0; i < length; ++i) target[i] = tensor.get<T>(offset + i * stride);
    } else if (const T* run = load_block(tensor, offset, length, target); length == count) {
      result = run;
    } else if (run != target) {
      std::copy_n(run, length, target);
    }
  });
  return result;
}

/// Calls `function(first, count)` for each block of [begin, end).
template <typename Function>
void for_each_block(std::size_t begin, std::size_t end, Function function) {
  for (std::size_t first = begin; first < end; first += block_size) {
    function(first, std::min(block_size, end - first));
  }
}

/// Calls `function` with a zero of the type in which the CPU computes a dtype.
template <typename Function>
auto with_value_type(DType dtype, Function function) {
  return is_float(dtype) ? function(float{}) : function(std::int32_t{});
}

/// From [rows, columns] to [columns, rows], for elements of four bytes. The two must not overlap.
/// It prefetches as much again after the source.
void transpose_words(const void* source, std::size_t rows, std::size_t columns, void* target,
                     std::size_t target_stride);

// For tensors that no cache holds. An ordinary store first reads the line that it replaces, which
// is a quarter of an addition's traffic.

bool outgrows_cache(const Tensor& tensor);

/// A memcpy to `target`, which lies in `tensor`. It writes past the caches where that pays, and
/// ThreadPool::for_ranges then makes it visible to other threads.
void copy_into(const Tensor& tensor, const void* source, std::size_t bytes, void* target);

}  // namespace vkdrift
