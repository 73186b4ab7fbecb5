#include "cmd/judge/drift.hpp"
#include "kernels/cpu/blocks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <span>
#include <tuple>
#include <vector>

namespace vkdrift {
namespace {

constexpr std::size_t block_length = 1024;

Expectation with_tolerance(Expectation want, const Standard& standard, DType dtype) {
  if (!standard.tolerance) return want;
  return {want.value, standard.tolerance->bound(want.value, dtype), want.flush_slack};
}

Expectation expectation_at(const Standard& standard, std::size_t index, Expectation want,
                           DType dtype) {
  if (standard.expected != nullptr) {
    // The outside value was itself computed and rounded by someone's kernel.
    if (!std::isfinite(want.value)) want.bound = 0;
    want.value = standard.expected->get(index);
    if (is_float(dtype)) want.bound += 2 * ulp_of(want.value, dtype);
  }
  return with_tolerance(want, standard, dtype);
}

/// The other right answers. They do not count against an outside value that is none of
/// them.
std::vector<Alternative> alternatives_at(const Standard& standard, std::size_t index,
                                         const Expectation& reference, DType dtype) {
  std::vector<Alternative> answers = standard.reference.alternatives(index);
  if (standard.expected != nullptr && !answers.empty()) {
    const double outside = standard.expected->get(index);
    const auto is_outside = [&](const Alternative& answer) {
      return meets(outside, answer.expectation, dtype);
    };
    if (std::ranges::any_of(answers, is_outside)) {
      answers.push_back({reference});
    } else if (!is_outside({reference})) {
      answers.clear();
    }
  }
  for (Alternative& answer : answers) {
    answer.expectation = with_tolerance(answer.expectation, standard, dtype);
  }
  return answers;
}

/// 0 is exact, 1 is up to half a ULP, and each bin after it reaches twice as far.
std::size_t bin_of(double ulps) {
  constexpr int bias = 1023;
  const auto bits = std::bit_cast<std::int64_t>(ulps);
  // Just below a power of two, so that one counts with the binade under it.
  const std::int64_t exponent = ((bits - 1) >> 52) - bias;
  return bits == 0 ? 0 : std::clamp<std::int64_t>(exponent + 3, 1, ulp_bins - 1);
}

std::optional<double> nmse_limit_of(const Standard& standard, DType dtype) {
  return standard.tolerance && is_float(dtype) ? standard.tolerance->nmse : std::nullopt;
}

/// In deviations. Errors average out only over unlike sums, so a single one gets its whole bound.
double largest_rms_score(const Variety& variety) {
  constexpr double of_many = 1.5;
  return of_many +
         (deviations_in_bound - of_many) / std::sqrt(static_cast<double>(variety.count()));
}

enum class Match : std::uint8_t { none, other_answer, flushed };

/// For an element that misses `want`. With Match::other_answer, `want` becomes that answer.
Match match_of(double got, Expectation& want, const std::vector<Alternative>& answers,
               DType dtype) {
  bool flushed = meets_if_flushed(got, want, dtype);
  for (const Alternative& answer : answers) {
    const bool met = meets(got, answer.expectation, dtype);
    if (met && !answer.flushes_input) {
      want = answer.expectation;
      return Match::other_answer;
    }
    // A device may flush an input in a comparison, and then pass it on as it was.
    const bool passed_on =
        answer.flushes_input && answer.expectation.value == 0 && is_flushable(got, dtype);
    flushed = flushed || met || passed_on || meets_if_flushed(got, answer.expectation, dtype);
  }
  return flushed ? Match::flushed : Match::none;
}

}  // namespace

std::vector<std::array<double, 2>> accepted_ranges(const Standard& standard,
                                                   const TensorType& output) {
  std::vector<Expectation> reference(output.count());
  standard.reference.read(0, reference);
  std::vector<std::array<double, 2>> ranges;
  ranges.reserve(reference.size());
  for (std::size_t i = 0; i < reference.size(); ++i) {
    const Expectation want = expectation_at(standard, i, reference[i], output.dtype);
    double reach = std::max(want.bound + want.flush_slack + std::abs(want.running_error),
                            is_flushable(want.value, output.dtype) ? std::abs(want.value) : 0);
    for (const Alternative& other : alternatives_at(standard, i, reference[i], output.dtype))
      reach = std::fmax(reach,
                        std::abs(other.expectation.value - want.value) + other.expectation.bound);
    // Under a limit for the whole tensor, any finite error may pass.
    constexpr double any_finite = 1e150;
    ranges.push_back({want.value, nmse_limit_of(standard, output.dtype) ? any_finite : reach});
  }
  return ranges;
}

double accepted_square_sum(const Standard& standard, const TensorType& output) {
  std::vector<Expectation> wanted(output.count());
  standard.reference.read(0, wanted);
  Variety variety;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    wanted[i] = expectation_at(standard, i, wanted[i], output.dtype);
    if (wanted[i].deviation > 0) variety.add(wanted[i].running_error);
  }
  const std::optional<double> nmse_limit = nmse_limit_of(standard, output.dtype);
  if (!nmse_limit && variety.count() == 0) return HUGE_VAL;
  const double spared = deviations_in_bound - largest_rms_score(variety);
  double of_reference = 0;
  double of_bounds = 0;
  for (const Expectation& want : wanted) {
    if (!std::isfinite(want.value)) continue;
    of_reference += want.value * want.value;
    of_bounds += std::pow(want.bound + want.flush_slack + std::abs(want.running_error) -
                              (nmse_limit ? 0 : spared * want.deviation),
                          2);
  }
  return std::max(of_bounds, nmse_limit.value_or(0) * of_reference);
}

Drift drift_of(const Tensor& output, const Standard& standard, ThreadPool& pool) {
  std::vector<DriftTally> tallies(ceil_div(output.count(), task_size));
  pool.for_ranges(output.count(), task_size, [&](std::size_t begin, std::size_t end) {
    tallies[begin / task_size] = DriftTally::of(output, standard, begin, end);
  });
  DriftTally total;
  for (const DriftTally& tally : tallies) total.merge(tally);
  return total.finish(output.shape(), nmse_limit_of(standard, output.dtype()));
}

DriftTally DriftTally::of(const Tensor& output, const Standard& standard, std::size_t begin,
                          std::size_t end) {
  DriftTally tally;
  std::array<double, block_length> got{};
  std::array<Expectation, block_length> reference;
  std::array<Expectation, block_length> adjusted;
  for (std::size_t first = begin; first < end; first += block_length) {
    const std::size_t count = std::min(block_length, end - first);
    output.read(first, std::span(got).first(count));
    standard.reference.read(first, std::span(reference).first(count));
    const bool is_adjusted = standard.expected != nullptr || standard.tolerance;
    for (std::size_t i = 0; is_adjusted && i < count; ++i)
      adjusted[i] = expectation_at(standard, first + i, reference[i], output.dtype());
    for (std::size_t i = 0; i < count; ++i) {
      i += tally.add_plain(first + i, std::span(got).subspan(i, count - i),
                           is_adjusted ? &adjusted[i] : &reference[i], output.dtype());
      if (i == count) break;
      const std::size_t mismatches = tally.drift_.mismatches;
      tally.add(output, standard, first + i, got[i], reference[i]);
      if (tally.drift_.mismatches == mismatches) continue;
      tally.places_.add(first + i, output.shape());
      tally.grid_.add(first + i, output.shape());
    }
  }
  tally.drift_.elements = end - begin;
  return tally;
}

std::size_t DriftTally::add_plain(std::size_t first, std::span<const double> got,
                                  const Expectation* wanted, DType dtype) {
  // In locals, which no store can change.
  const FloatFormat format = spacing_of(dtype);
  double max_ulp = 0;
  double max_abs = drift_.max_abs;
  double max_rel = drift_.max_rel;
  double error_sum = error_sum_;
  double square_sum = square_sum_;
  double reference_squares = reference_squares_;
  std::size_t i = 0;
  for (; i < got.size(); ++i) {
    const Expectation& want = wanted[i];
    const double error = got[i] - want.value;
    const double size = std::abs(error);
    if (!(size <= want.bound && size < HUGE_VAL)) break;
    if (got[i] == 0 && is_flushable(want.value, dtype)) break;
    const double ulps = size / format.ulp(want.value);
    ++histogram_[bin_of(ulps)];
    max_ulp = std::max(max_ulp, ulps);
    max_abs = std::max(max_abs, size);
    error_sum += error;
    square_sum += error * error;
    reference_squares += want.value * want.value;
    if (want.deviation > 0) add_to_total(error, want);
    // A product rules out most elements, and spares them the division.
    constexpr double nearly = 1 - 0x1p-50;
    if (size > max_rel * std::abs(want.value) * nearly && want.value != 0)
      max_rel = std::max(max_rel, std::abs(error / want.value));
    const double used = size / std::max(want.bound, std::numeric_limits<double>::min());
    if (used > worst_.bound_used || (ulps > worst_.ulps && used == worst_.bound_used))
      worst_ = {first + i, got[i], want, used, ulps};
  }
  drift_.max_finite_ulp = std::max(drift_.max_finite_ulp, max_ulp);
  drift_.max_ulp = std::max(drift_.max_ulp, max_ulp);
  reference_squares_ = reference_squares;
  drift_.max_abs = max_abs;
  drift_.max_rel = max_rel;
  error_sum_ = error_sum;
  square_sum_ = square_sum;
  finite_ += i;
  return i;
}

void DriftTally::add(const Tensor& output, const Standard& standard, std::size_t index, double got,
                     const Expectation& reference) {
  const DType dtype = output.dtype();
  Element element{
      .index = index, .got = got, .want = expectation_at(standard, index, reference, dtype)};
  if (got == 0 && is_flushable(element.want.value, dtype)) {
    ++drift_.flushed;
    return;
  }
  double error = signed_error(got, element.want, dtype);

  if (!is_within(error, element.want.bound) &&
      is_within(error - element.want.running_error, element.want.bound)) {
    add_to_total(error, element.want);
    element.want.bound += std::abs(element.want.running_error);
  }
  // Float poison is a NaN, and must not pass for one. Integer poison may be the right value.
  const bool missed = !is_within(error, element.want.bound);
  if ((missed || std::isnan(got)) && output.is_poison(index)) {
    ++drift_.unwritten;
    ++drift_.mismatches;
    error = HUGE_VAL;
  } else if (missed) {
    const auto answers = alternatives_at(standard, index, reference, dtype);
    switch (match_of(got, element.want, answers, dtype)) {
      case Match::flushed:
        ++drift_.flushed;
        return;
      case Match::other_answer:
        error = signed_error(got, element.want, dtype);
        break;
      case Match::none:
        ++drift_.mismatches;
        if (std::isinf(error)) {
          ++(std::isunordered(got, element.want.value) ? drift_.nan_mismatches
                                                       : drift_.inf_mismatches);
        }
    }
  }
  if (error != 0) element.ulps = std::abs(error) / ulp_of(element.want.value, dtype);
  element.bound_used =
      error == 0 || std::isinf(error) ? std::abs(error) : std::abs(error) / element.want.bound;
  record(element, error);
}

void DriftTally::record(const Element& element, double error) {
  keep_if_worse(element);
  ++histogram_[bin_of(element.ulps)];
  drift_.max_ulp = std::max(drift_.max_ulp, element.ulps);
  drift_.max_abs = std::max(drift_.max_abs, std::abs(error));
  if (std::isinf(error)) {
    drift_.max_rel = HUGE_VAL;
    return;
  }
  if (!std::isfinite(element.got)) return;
  if (element.want.value != 0) {
    drift_.max_rel = std::max(drift_.max_rel, std::abs(error / element.want.value));
  }
  drift_.max_finite_ulp = std::max(drift_.max_finite_ulp, element.ulps);
  reference_squares_ += element.want.value * element.want.value;
  ++finite_;
  error_sum_ += error;
  square_sum_ += error * error;
}

void DriftTally::add_to_total(double error, const Expectation& want) {
  if (want.deviation == 0) return;
  const double systematic = want.bound + want.flush_slack - deviations_in_bound * want.deviation;
  const double excess =
      std::min(std::abs(error), std::abs(error - want.running_error)) - systematic;
  if (excess > 0) score_squares_ += std::pow(excess / want.deviation, 2);
  ++scored_;
  variety_.add(want.running_error);
}

void DriftTally::keep_if_worse(const Element& element) {
  if (std::tie(element.bound_used, element.ulps) > std::tie(worst_.bound_used, worst_.ulps)) {
    worst_ = element;
  }
}

void DriftTally::merge(const DriftTally& later) {
  for (const auto figure :
       {&Drift::max_ulp, &Drift::max_finite_ulp, &Drift::max_abs, &Drift::max_rel}) {
    drift_.*figure = std::max(drift_.*figure, later.drift_.*figure);
  }
  for (const auto count : {&Drift::elements, &Drift::mismatches, &Drift::nan_mismatches,
                           &Drift::inf_mismatches, &Drift::unwritten, &Drift::flushed}) {
    drift_.*count += later.drift_.*count;
  }
  keep_if_worse(later.worst_);
  places_.merge(later.places_);
  grid_.merge(later.grid_);
  for (std::size_t bin = 0; bin < ulp_bins; ++bin) histogram_[bin] += later.histogram_[bin];
  finite_ += later.finite_;
  error_sum_ += later.error_sum_;
  square_sum_ += later.square_sum_;
  reference_squares_ += later.reference_squares_;
  scored_ += later.scored_;
  score_squares_ += later.score_squares_;
  variety_.merge(later.variety_);
}

void DriftTally::judge_total(std::optional<double> nmse_limit, Drift& drift) const {
  const double nmse = square_sum_ == 0 ? 0 : square_sum_ / reference_squares_;
  const std::size_t unnumbered = drift.unwritten + drift.nan_mismatches + drift.inf_mismatches;
  drift.nmse = unnumbered > 0 ? HUGE_VAL : nmse;
  if (scored_ > 0)
    drift.total_used =
        std::sqrt(score_squares_ / static_cast<double>(scored_)) / largest_rms_score(variety_);
  if (!nmse_limit || drift.mismatches == unnumbered) {
    drift.bound_used = std::max(drift.bound_used, drift.total_used);
    return;
  }
  drift.total_used = nmse / *nmse_limit;
  drift.mismatches = unnumbered;
  drift.where.clear();
  if (unnumbered > 0) return;
  drift.bound_used = drift.total_used;
  drift.wrong_map.reset();
}

Drift DriftTally::finish(const Shape& shape, std::optional<double> nmse_limit) const {
  Drift drift = drift_;
  drift.where = places_.describe(shape);
  drift.wrong_map = grid_.draw(shape);
  drift.ulp_histogram.assign(histogram_.begin(), histogram_.end());
  while (!drift.ulp_histogram.empty() && drift.ulp_histogram.back() == 0)
    drift.ulp_histogram.pop_back();
  if (finite_ > 0) {
    drift.bias = error_sum_ / static_cast<double>(finite_);
    drift.rms = std::sqrt(square_sum_ / static_cast<double>(finite_));
  }
  if (worst_.bound_used >= 0) {
    drift.bound_used = worst_.bound_used;
    drift.worst = {.index = unravel(worst_.index, shape),
                   .got = worst_.got,
                   .want = worst_.want.value,
                   .bound = std::isfinite(worst_.want.value) ? worst_.want.bound : 0};
  }
  judge_total(nmse_limit, drift);
  return drift;
}

}  // namespace vkdrift
