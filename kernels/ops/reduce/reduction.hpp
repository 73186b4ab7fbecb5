#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "kernels/ops/problem.hpp"
#include "kernels/tensor/precision.hpp"

namespace vkdrift {

/// What a stage computes. shaders/reduce/stage.glsl lists them in this order.
enum class Fold : std::uint8_t { sum, product, compensated_sum, extreme, truth, position };

struct Reduction {
  std::string_view name;
  std::string_view summary;
  Fold fold = Fold::sum;
  bool smallest = false;  ///< for the folds that select
  bool divides = false;

  [[nodiscard]] constexpr bool selects() const { return fold >= Fold::extreme; }

  [[nodiscard]] DType output_dtype(DType x) const {
    if (divides) return DType::f32;
    if (fold == Fold::truth) return DType::boolean;
    if (fold == Fold::position) return DType::i32;
    return fold == Fold::extreme ? result_of_moving(x) : promote(x, x);
  }

  /// Selecting is exact in any format, so it needs no half arithmetic.
  [[nodiscard]] DType arithmetic(DType x, const Precision& precision) const {
    if (!divides && !is_float(x)) return DType::i32;
    return selects() ? DType::f32 : precision.float_arithmetic({x});
  }
};

inline constexpr auto reductions = std::to_array<Reduction>({
    {.name = "mean", .summary = "the mean over some axes; NaN of nothing", .divides = true},
    {"sum", "the sum over some axes", Fold::sum},
    {"prod", "the product over some axes", Fold::product},
    {"min", "the smallest value; NaN propagates", Fold::extreme, true},
    {"max", "the largest value; NaN propagates", Fold::extreme},
    {"all", "whether all values are nonzero", Fold::truth, true},
    {"any", "whether any value is nonzero", Fold::truth},
    {"arg_min", "the first place of the smallest value; NaN loses", Fold::position, true},
    {"arg_max", "the first place of the largest value; NaN loses", Fold::position},
});

}  // namespace vkdrift
