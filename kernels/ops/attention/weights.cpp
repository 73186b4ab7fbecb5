#include "kernels/ops/attention/weights.hpp"

#include <bit>
#include <vector>

#include "kernels/ops/vulkan_math.hpp"

namespace vkdrift {
namespace {

/// Scores that round alike err alike. This counts them, and now and then a stranger too.
class Ties {
 public:
  Ties(std::span<const double> scores, double highest, double spacing)
      : highest_(highest), spacing_(spacing), counts_(std::bit_ceil(4 * scores.size())) {
    for (const double score : scores) counts_[bucket_of(score)] += is_felt(score) ? 1 : 0;
  }

  [[nodiscard]] double of(double score) const {
    return is_felt(score) ? counts_[bucket_of(score)] : 1;
  }

 private:
  [[nodiscard]] bool is_felt(double score) const { return highest_ - score < 200; }
  [[nodiscard]] std::size_t bucket_of(double score) const {
    const double steps = is_felt(score) ? (highest_ - score) / spacing_ : 0;
    return static_cast<std::size_t>(steps) & (counts_.size() - 1);
  }

  double highest_;
  double spacing_;
  std::vector<std::uint32_t> counts_;
};

/// Of a weight over its value, from all that follows its score.
double variance_after_score(double gap, const AttentionFormats& formats) {
  const double epsilon = spacing_of(formats.formats.arithmetic).epsilon;
  // An exponential has 3 roundings, or else 1.5 deviations for each ULP that Vulkan allows.
  const double of_exp =
      formats.admits_vulkan ? 1.5 * (VulkanMath(formats.formats).exp_ulps(gap) + 3) : 4.5;
  const double kept = formats.weights.epsilon;
  return (epsilon * epsilon * (3 * gap * gap + of_exp * of_exp) + 2 * kept * kept) / 16;
}

}  // namespace

double rescaling_error(const AttentionFormats& formats) {
  // Below 1, an ULP is half an epsilon.
  const double ulps = formats.admits_vulkan ? VulkanMath(formats.formats).exp_ulps(0) + 3 : 3;
  return ulps * spacing_of(formats.formats.arithmetic).epsilon / 2;
}

RowOfWeights weigh(std::span<double> scores, std::span<double> variances,
                   const AttentionFormats& formats) {
  double highest = -HUGE_VAL;
  for (const double score : scores)
    highest = score > highest || std::isnan(score) ? score : highest;
  if (!std::isfinite(highest)) {
    std::ranges::fill(scores, highest == -HUGE_VAL ? 0 : NAN);
    std::ranges::fill(variances, 0);
    return {};
  }

  const Ties ties(scores, highest, formats.weights.epsilon * std::max(std::abs(highest), 1.0));
  SumTrace total;
  double gaps = 0;
  double tied = 0;
  for (std::size_t j = 0; j < scores.size(); ++j) {
    const double gap = highest - scores[j];
    const double term = std::exp(-gap);
    const double alike = ties.of(scores[j]);
    variances[j] =
        term > 0 ? term * term * alike * (variances[j] + variance_after_score(gap, formats)) : 0;
    scores[j] = term;
    if (term == 0) continue;
    total.add(term, formats.formats.arithmetic);
    gaps += term * gap;
    tied += term * alike;
  }

  const Expectation sum = expect_of_sum(total, formats.formats);
  RowOfWeights row{.common_error = (sum.bound + std::abs(sum.running_error)) / total.sum +
                                   formats.formats.rounding_error(6 + gaps / total.sum, 1),
                   .terms = total.terms,
                   .is_biased = total.is_biased || 8 * tied > total.sum * total.terms};
  // Half keeps its subnormals, and wider formats may flush theirs.
  const bool flushes = formats.weights.smallest_normal < f16_format.smallest_normal;
  const double least =
      flushes ? formats.weights.smallest_normal : formats.weights.smallest_subnormal();
  for (std::size_t j = 0; j < scores.size(); ++j) {
    const double weight = scores[j] /= total.sum;
    variances[j] /= total.sum * total.sum;
    if (weight < 16 * least) row.lost += std::min(weight, least);
    if (weight > 0 && weight < formats.weights.smallest_normal)
      variances[j] += std::pow(std::min(weight, least), 2) / 12 * tied / total.sum;
    row.variance += variances[j];
    row.squares += weight * weight;
  }
  return row;
}

}  // namespace vkdrift
