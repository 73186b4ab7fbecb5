#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include "kernels/ops/op.hpp"
#include "kernels/ops/problem.hpp"

namespace vkdrift {

enum class Normalisation : std::uint8_t { softmax, log_softmax, layer_norm, rms_norm };

/// Whether it has an epsilon and a scale, and is always along the last axis.
constexpr bool is_norm(Normalisation kind) { return kind >= Normalisation::layer_norm; }

/// x as lines along the normalised axis.
struct LineGeometry {
  /// Throws InvalidProblem.
  explicit LineGeometry(const Problem& problem);

  [[nodiscard]] std::size_t place(std::size_t line, std::size_t i) const {
    return (line / inner * extent + i) * inner + line % inner;
  }
  [[nodiscard]] std::size_t line_of(std::size_t element) const {
    return element / (inner * extent) * inner + element % inner;
  }

  std::size_t lines = 0;
  std::size_t extent = 1;
  std::size_t inner = 1;
  double epsilon = 1e-5;
  /// 0 where one value serves the whole line, and otherwise 1.
  std::size_t scale_stride = 0;
  std::size_t bias_stride = 0;
};

std::unique_ptr<Reference> make_normalise_reference(Normalisation kind,
                                                    const ReferenceRequest& request);

}  // namespace vkdrift
