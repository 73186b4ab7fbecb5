#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "kernels/ops/bounds.hpp"
#include "kernels/tensor/reference.hpp"

namespace vkdrift {

// The bound of a sum, from what its partial sums reach. docs/accuracy.md derives it.

/// Rounds to a format's digits by Veltkamp's splitting, which vectorises and knows no overflow.
class Rounding {
 public:
  explicit Rounding(DType dtype) : splitter_(spacing_of(dtype).epsilon * 0x1p52 + 1) {}

  double operator()(double value) const {
    const double scaled = value * splitter_;
    return scaled - (scaled - value);
  }

 private:
  double splitter_;
};

/// What the terms of one sum show of the errors that adding them up can make.
struct SumTrace {
  double sum = 0;
  double magnitude = 0;        ///< the sum of the terms' absolute values
  double squares = 0;          ///< of the terms
  double partial_squares = 0;  ///< of the partial sums, in the worst order that was seen
  double running = 0;          ///< a plain running sum in the kernel's arithmetic
  std::uint32_t terms = 0;
  /// Whether the running sum ever erred more than independent roundings do, as with equal terms.
  bool is_biased = false;

  /// In i32 it only wraps.
  void add(double term, DType arithmetic) {
    term = upcast(term, arithmetic);
    ++terms;
    sum += term;
    if (arithmetic == DType::i32) {
      sum = static_cast<std::int32_t>(static_cast<std::int64_t>(sum));
      return;
    }
    magnitude += std::abs(term);
    squares += term * term;
    partial_squares += sum * sum;
    running = Rounding(arithmetic)(running + term);
    look_for_bias(arithmetic);
  }

  void look_for_bias(DType arithmetic) {
    const double epsilon = spacing_of(arithmetic).epsilon;
    // Four deviations.
    is_biased |= (running - sum) * (running - sum) > epsilon * epsilon * worst_partial_squares();
  }

  /// Takes in the orders that stride over the terms. `totals` are the sums of each nth term, for a
  /// power of two, and are overwritten.
  void add_lanes(std::span<double> totals);

  /// Those that were seen, or those of a random order.
  [[nodiscard]] double worst_partial_squares() const {
    return std::max(partial_squares, terms * (sum * sum / 3 + squares / 2));
  }

  /// How far partial sums go, with so many deviations of a random walk to spare.
  [[nodiscard]] double reach(double deviations) const;
};

enum class Terms : std::uint8_t {
  exact,
  products,
  /// Of halves or less, which a matrix unit may take. Those truncate as they add.
  narrow_products
};

/// In the arithmetic format, before the result is stored.
Expectation expect_of_sum(const SumTrace& trace, const Formats& formats,
                          Terms terms = Terms::exact);

/// Of a total that is stored as it is, in any format.
Expectation expect_of_total(const SumTrace& trace, const Formats& formats);

}  // namespace vkdrift
