#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "kernels/ops/op.hpp"
#include "kernels/ops/problem.hpp"
#include "kernels/tensor/precision.hpp"
#include "kernels/tensor/strided_view.hpp"

namespace vkdrift {

enum class Activation : std::uint8_t { none, relu, relu6 };

inline constexpr std::array<std::string_view, 3> activation_names{"none", "relu", "relu6"};

/// Where an operand's elements lie, after any transposition and broadcast.
struct MatrixView {
  StridedView batches;
  std::size_t row_stride = 0;
  std::size_t column_stride = 0;

  [[nodiscard]] std::size_t offset(std::size_t batch, std::size_t row, std::size_t column) const {
    return batches.offset(batch) + row * row_stride + column * column_stride;
  }
};

/// [batches, m, k] times [batches, k, n].
struct MatmulGeometry {
  /// Throws InvalidProblem.
  explicit MatmulGeometry(const Problem& problem);

  [[nodiscard]] std::size_t batches() const { return a.batches.count(); }
  [[nodiscard]] std::size_t outputs() const { return batches() * m * n; }

  bool transpose_a;
  bool transpose_b;
  bool has_bias;
  Activation activation;
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
  TensorType output;
  /// Their batch views have the same extents.
  MatrixView a;
  MatrixView b;
  MatrixView bias;
};

/// The format that a precision asks of the products and sums.
DType matmul_arithmetic(const Problem& problem, const Precision& precision);

std::unique_ptr<Reference> make_matmul_reference(const ReferenceRequest& request);

}  // namespace vkdrift
