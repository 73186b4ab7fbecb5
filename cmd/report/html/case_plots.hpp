#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>
#include "cmd/report/html/plot.hpp"
#include "cmd/report/report.hpp"

namespace vkdrift {

/// A colour for each variant of a case, and a shape for each device and precision.
class Marks {
 public:
  Marks(std::span<const Row> rows, bool is_matrix);

  [[nodiscard]] Mark of(const Row& row) const;
  /// "vulkan f32", with the device in a matrix.
  [[nodiscard]] std::string group_of(const Row& row) const;
  [[nodiscard]] std::string label_of(const Row& row) const;

 private:
  bool is_matrix_;
  std::map<std::string, std::size_t> colours_;
  std::map<std::string, std::size_t> shapes_;
};

/// Each row as it was in every run.
class History {
 public:
  explicit History(std::span<const ResultsFile> runs);

  /// Figures of time and of drift. Empty without several runs.
  [[nodiscard]] std::string plots(std::span<const Row> rows, const Marks& marks) const;

 private:
  std::vector<std::string> names_;
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const Row*>> rows_;
};

/// For the rows of one point of a case: speed against drift, the worst histogram, maps of wrong
/// elements and parameter sweeps, wherever there is something to show.
std::string point_plots(std::span<const Row> rows, const Marks& marks);

/// Time along a case's shape sweep; empty if there is none.
std::string shape_sweep_plot(std::span<const Row> rows, const Marks& marks);

/// The ULP histogram at the size of a word, for a table's cell.
std::string small_histogram(const Drift& drift);
/// With its bins and shares written out.
std::string histogram_plot(const Drift& drift);
std::string wrong_map_plot(const WrongMap& map);

}  // namespace vkdrift
