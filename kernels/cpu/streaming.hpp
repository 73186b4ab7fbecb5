#pragma once

#include <cstddef>

#include "kernels/tensor/tensor.hpp"

// For tensors that no cache holds. An ordinary store first reads the line that it replaces, which
// is a quarter of an addition's traffic.

namespace vkdrift {

bool outgrows_cache(const Tensor& tensor);

/// A memcpy to `target`, which lies in `tensor`. It writes past the caches where that pays, and
/// ThreadPool::for_ranges then makes it visible to other threads.
void copy_into(const Tensor& tensor, const void* source, std::size_t bytes, void* target);

}  // namespace vkdrift
