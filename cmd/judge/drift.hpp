#pragma once

#include <cstddef>
#include <optional>

#include <array>
#include "cmd/judge/element.hpp"
#include "cmd/judge/wrong_places.hpp"
#include "cmd/results/row.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/tensor/reference.hpp"
#include "kernels/tensor/variety.hpp"

namespace vkdrift {

/// What an output is held to.
struct Standard {
  const Reference& reference;
  /// Values from outside, in the output's format, to compare with in place of the reference's.
  const Tensor* expected = nullptr;
  std::optional<Tolerance> tolerance;
};

/// For each element its right value, and how far from it every answer lies that is accepted.
std::vector<std::array<double, 2>> accepted_ranges(const Standard& standard,
                                                   const TensorType& output);

/// The largest sum of squared errors that is accepted; infinite if only elements are judged.
double accepted_square_sum(const Standard& standard, const TensorType& output);

/// Compares in parallel. The figures do not depend on the number of threads.
Drift drift_of(const Tensor& output, const Standard& standard, ThreadPool& pool);

/// The drift of a range of elements. Ranges can be checked apart and merged in order.
class DriftTally {
 public:
  static DriftTally of(const Tensor& output, const Standard& standard, std::size_t begin,
                       std::size_t end);

  void merge(const DriftTally& later);

  /// `nmse_limit` is a tolerance's.
  [[nodiscard]] Drift finish(const Shape& shape, std::optional<double> nmse_limit = {}) const;

 private:
  struct Element {
    std::size_t index = 0;
    double got = 0;
    Expectation want;
    double bound_used = -1;
    double ulps = 0;
  };

  /// Takes elements from `first` on for as long as they are finite and plainly pass, which nearly
  /// all do. Returns how many it took.
  std::size_t add_plain(std::size_t first, std::span<const double> got, const Expectation* wanted,
                        DType dtype);
  void add(const Tensor& output, const Standard& standard, std::size_t index, double got,
           const Expectation& reference);
  void record(const Element& element, double error);
  void keep_if_worse(const Element& element);
  void add_to_total(double error, const Expectation& want);
  void judge_total(std::optional<double> nmse_limit, Drift& drift) const;

  Drift drift_;
  Element worst_;
  WrongPlaces places_;
  WrongGrid grid_;
  std::array<std::size_t, ulp_bins> histogram_{};
  std::size_t finite_ = 0;
  double error_sum_ = 0;
  double square_sum_ = 0;
  double reference_squares_ = 0;
  // Of the elements that have a deviation. The squares are of errors in units of it.
  std::size_t scored_ = 0;
  double score_squares_ = 0;
  Variety variety_;
};

}  // namespace vkdrift
