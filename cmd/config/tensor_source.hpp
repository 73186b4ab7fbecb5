#pragma once

#include <cstdint>
#include <filesystem>
#include <variant>
#include <vector>

#include <map>
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/tensor/random.hpp"
#include "kernels/tensor/tensor.hpp"

namespace vkdrift {

struct Ramp {
  double start = 0;
  double step = 1;
};

/// Each of the 65536 bit patterns of half, in order and over again.
struct AllHalves {};

/// How to make a tensor: from its data, a fill value, a random stream, a NumPy file or a series.
struct TensorSource {
  TensorType type;
  std::variant<std::vector<double>, double, RandomSpec, std::filesystem::path, Ramp, AllHalves>
      values;
  /// Values that replace the source's, by row-major position.
  std::map<std::size_t, double> overrides;
  /// Whether a file holds values that the dtype cannot.
  bool is_rounded = false;
  /// A file of halves that is named f16 also serves where f32 is wanted, as stored configs expect.
  bool may_widen = false;

  [[nodiscard]] bool is_random() const { return std::holds_alternative<RandomSpec>(values); }

  /// Empty for the other sources.
  [[nodiscard]] std::filesystem::path file() const {
    const auto* path = std::get_if<std::filesystem::path>(&values);
    return path != nullptr ? *path : "";
  }

  /// `seed` is added to a random tensor's own.
  [[nodiscard]] Tensor make(std::int64_t seed, ThreadPool& pool) const;
};

}  // namespace vkdrift
