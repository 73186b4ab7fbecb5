#pragma once

#include "kernels/ops/bounds.hpp"
#include "kernels/ops/sums.hpp"

namespace vkdrift {

/// The bounds of sums, means and products of one length. docs/accuracy.md derives them.
class ErrorModel {
 public:
  ErrorModel(const Formats& formats, std::size_t length);

  [[nodiscard]] Expectation sum(const SumTrace& trace) const;
  [[nodiscard]] Expectation mean(const SumTrace& trace) const;
  /// Roundings are independent unless factors repeat, or hardly differ from 1.
  [[nodiscard]] Expectation product(double value, bool rounds_independently) const;

 private:
  [[nodiscard]] bool narrows() const { return formats_.arithmetic != formats_.storage; }

  Formats formats_;
  double length_;
  double stages_ = 0;
  double stored_partials_ = 0;
};

}  // namespace vkdrift
