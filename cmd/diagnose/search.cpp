#include "cmd/diagnose/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <numeric>
#include <set>

namespace vkdrift {

namespace {

// In steps between a parameter's values, or for more than `typical_steps` in shares of its range.
constexpr double correlation_length = 3;
constexpr double typical_steps = 4;
constexpr double noise_variance = 0.01;
constexpr double least_spread = 0.1;
// Beyond this the model would cost more time and memory than it saves.
constexpr std::size_t most_reports = 256;

double expected_gain(double lead, double deviation) {
  const double z = lead / deviation;
  const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  return lead * std::erfc(-z / std::numbers::sqrt2) / 2 + deviation * density;
}

}  // namespace

Search::Search(const std::vector<SearchPoint>& points) {
  std::map<std::string, std::map<std::string, std::set<ParamValue>>> values;
  for (const SearchPoint& point : points) {
    auto& of_family = values[point.family];
    for (const auto& [name, value] : point.params) of_family[name].insert(value);
  }
  for (const SearchPoint& point : points) {
    const auto family = values.find(point.family);
    Place& place = places_.emplace_back(
        Place{.family = static_cast<std::size_t>(std::distance(values.begin(), family))});
    for (const auto& [name, choices] : family->second) {
      const auto own = point.params.find(name);
      const auto steps = static_cast<double>(choices.size() - 1);
      const double rank =
          own == point.params.end()
              ? steps / 2
              : static_cast<double>(std::distance(choices.begin(), choices.find(own->second)));
      const double coordinate =
          (rank - steps / 2) * typical_steps / std::max(steps, typical_steps) / correlation_length;
      place.coordinates.push_back(coordinate);
      place.off_centre += std::abs(coordinate);
    }
  }
}

/// Matérn's, of order 3/2: speeds have cliffs, which a smoother kernel would not believe.
double Search::correlation(const Place& a, const Place& b) {
  if (a.family != b.family) return 0;
  double square = 0;
  for (std::size_t i = 0; i < a.coordinates.size(); ++i)
    square += std::pow(a.coordinates[i] - b.coordinates[i], 2);
  const double distance = std::sqrt(3 * square);
  return (1 + distance) * std::exp(-distance);
}

void Search::report(std::size_t point, double nanoseconds) {
  if (reports_.size() == most_reports) return;
  const Place timed = places_.at(point);
  const double pivot = std::sqrt(timed.variance + noise_variance);
  for (Place& place : places_) {
    const double explained = std::inner_product(timed.loadings.begin(), timed.loadings.end(),
                                                place.loadings.begin(), 0.0);
    const double loading = (correlation(place, timed) - explained) / pivot;
    place.loadings.push_back(static_cast<float>(loading));
    place.variance = std::max(place.variance - loading * loading, 1e-6);
  }
  reports_.push_back({point, std::max(nanoseconds, 1.0), pivot});
}

std::optional<std::size_t> Search::next() {
  // Speeds are shares of the best, so that very slow points do not swamp the rest.
  double best = std::numeric_limits<double>::max();
  for (const Report& report : reports_) best = std::min(best, report.nanoseconds);
  double mean = 0;
  double square = 0;
  for (const Report& report : reports_) {
    mean += best / report.nanoseconds / static_cast<double>(reports_.size());
    square += std::pow(best / report.nanoseconds, 2) / static_cast<double>(reports_.size());
  }
  const double spread = std::sqrt(std::max(square - mean * mean, least_spread * least_spread));

  std::vector<double> weights;
  const auto predict = [&](const Place& place) {
    return std::inner_product(weights.begin(), weights.end(), place.loadings.begin(), mean);
  };
  weights.reserve(reports_.size());
  for (const Report& report : reports_)
    weights.push_back((best / report.nanoseconds - predict(places_[report.point])) / report.pivot);

  std::optional<std::size_t> choice;
  std::pair<double, double> highest;
  for (std::size_t i = 0; i < places_.size(); ++i) {
    const Place& place = places_[i];
    if (place.is_taken) continue;
    const std::pair merit(expected_gain(predict(place) - 1, spread * std::sqrt(place.variance)),
                          -place.off_centre);
    if (choice && merit <= highest) continue;
    choice = i;
    highest = merit;
  }
  if (choice) places_[*choice].is_taken = true;
  return choice;
}

}  // namespace vkdrift
