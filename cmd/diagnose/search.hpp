#pragma once

#include <optional>
#include <string>
#include <vector>
#include "kernels/plan/params.hpp"

namespace vkdrift {

struct SearchPoint {
  std::string family;  ///< points of different families say nothing about each other
  Params params;
};

/// Chooses which point to time next. A Gaussian process predicts each one's speed from those timed
/// so far, and the largest expected gain on the best goes first.
class Search {
 public:
  explicit Search(const std::vector<SearchPoint>& points);

  /// Each point once, and then nothing.
  std::optional<std::size_t> next();

  /// Infinity for a point that is wrong. One that could not run needs no report.
  void report(std::size_t point, double nanoseconds);

 private:
  struct Place {
    std::size_t family = 0;
    std::vector<double> coordinates;
    double off_centre = 0;
    bool is_taken = false;
    double variance = 1;
    std::vector<float> loadings;  ///< its row of the Cholesky factor, one per report
  };

  struct Report {
    std::size_t point;
    double nanoseconds;
    double pivot;
  };

  [[nodiscard]] static double correlation(const Place& a, const Place& b);

  std::vector<Place> places_;
  std::vector<Report> reports_;
};

}  // namespace vkdrift
