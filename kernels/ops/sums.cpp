#include <algorithm>

#include "kernels/ops/sums.hpp"

namespace vkdrift {

void SumTrace::add_lanes(std::span<double> totals) {
  const double in_order = worst_partial_squares();
  for (std::size_t lanes = totals.size(); lanes > 1; lanes /= 2) {
    const double length = terms / static_cast<double>(lanes);
    double joined = 0;
    double own = 0;
    for (const double total : totals.first(lanes)) {
      joined += total;
      own += total * total * length / 3 + joined * joined;
    }
    // Only periodic terms get so much further in lanes, and there they repeat.
    is_biased |= own > 8 * in_order;
    partial_squares = std::max(partial_squares, own);
    for (std::size_t i = 0; i < lanes / 2; ++i) totals[i] += totals[i + lanes / 2];
  }
}

double SumTrace::reach(double deviations) const {
  if (terms == 0) return 0;
  const double largest = std::max(std::abs(sum), std::sqrt(3 * partial_squares / terms));
  return std::min(magnitude, largest + deviations * std::sqrt(squares));
}

Expectation expect_of_sum(const SumTrace& trace, const Formats& formats, Terms terms) {
  if (!std::isfinite(trace.sum) || trace.magnitude == 0) return {.value = trace.sum};
  const double count = trace.terms;
  const double epsilon = spacing_of(formats.arithmetic).epsilon;
  const double reach = trace.reach(4);
  // The most that a careful kernel loses: well below 0.1% in f32, and below a sixteenth in half.
  const double limit = formats.arithmetic == DType::f32 ? 0.0005 : 0.04;

  const double deviation = epsilon / 4 * std::sqrt(trace.worst_partial_squares());
  const double all_one_way = 2 * std::sqrt(count) * deviation;
  const bool may_truncate = terms == Terms::narrow_products && formats.arithmetic == DType::f32;
  const double systematic = 4 * epsilon * reach + (trace.is_biased ? all_one_way : 0) +
                            (may_truncate ? 0.4 * all_one_way : 0);
  const double worst_case = (terms == Terms::exact ? count - 1 : count) * epsilon * trace.magnitude;
  const double bound =
      std::min({systematic + deviations_in_bound * deviation, worst_case, limit * reach});

  const double running_error = trace.running - trace.sum;
  const bool has_stalled = std::abs(running_error) > std::min(8 * limit, 0.125) * reach;
  return {.value = trace.sum,
          .bound = bound,
          .flush_slack = formats.sum_flush_slack(count, trace.magnitude),
          .deviation = std::max(bound - systematic, 0.0) / deviations_in_bound,
          .running_error = has_stalled ? 0 : running_error};
}

Expectation expect_of_total(const SumTrace& trace, const Formats& formats) {
  if (formats.arithmetic == DType::i32) return {.value = trace.sum};
  Expectation total = expect_of_sum(trace, formats);
  total.bound += formats.storage_error(total.value, total.bound);
  return total;
}

}  // namespace vkdrift
