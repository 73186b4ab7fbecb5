#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/tensor/tensor.hpp"

namespace vkdrift {

enum class Distribution : std::uint8_t { uniform, normal, log_uniform, special };

struct RandomSpec {
  Distribution distribution = Distribution::uniform;
  double low = -1;
  double high = 1;
  double mean = 0;
  double deviation = 1;
  std::uint64_t seed = 0;
};

/// Fills elements [begin, end). Each depends only on the spec and its index, through operations
/// that IEEE 754 fixes, so any split among threads on any machine gives the same bits.
/// Stored configs rely on these bits: they must never change.
void fill_random(Tensor& tensor, const RandomSpec& spec, std::size_t begin, std::size_t end);

}  // namespace vkdrift
