#pragma once

#include "kernels/ops/bounds.hpp"

namespace vkdrift {

/// The bounds of sums, means and products of one length. docs/accuracy.md derives them.
class ErrorModel {
 public:
  ErrorModel(const Formats& formats, std::size_t length);

  /// `magnitude` is the sum of the terms' absolute values.
  [[nodiscard]] Expectation sum(double value, double magnitude) const;
  [[nodiscard]] Expectation mean(double sum, double magnitude) const;
  [[nodiscard]] Expectation product(double value) const;

 private:
  [[nodiscard]] bool narrows() const { return formats_.arithmetic != formats_.storage; }

  Formats formats_;
  double length_;
  double stages_ = 0;
  double stored_partials_ = 0;
  double addition_roundings_;
};

}  // namespace vkdrift
