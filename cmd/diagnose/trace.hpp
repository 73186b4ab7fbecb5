#pragma once

#include <set>
#include <string>
#include <vector>
#include "cmd/results/explanation.hpp"
#include "kernels/plan/plan.hpp"

namespace vkdrift {

/// A view's elements in row-major order, from how they lie in memory.
std::vector<double> logical_values(const View& view, const Tensor& memory);

/// With its range filled in.
StageTrace trace_of(std::string name, const std::vector<double>& values);

/// Infinite where only one is NaN, or where infinities differ.
double largest_difference(const std::vector<double>& a, const std::vector<double>& b);

/// Puts the first overflow, underflow, NaN and dirty padding of a run into words.
class FirstSigns {
 public:
  void look_at_constant(const View& view, double stored);
  /// `right` may be empty. `had_finite_inputs` says whether all that the pass read was finite.
  void look_at_pass(const std::string& pass, const View& view, const Tensor& memory,
                    const std::vector<double>& got, const std::vector<double>& right,
                    const StageTrace& given);
  void look_at_padding(const std::string& pass, const View& view, const Tensor& memory);
  /// Only the first of each kind is kept.
  void add(const std::string& kind, std::string sentence);

  [[nodiscard]] const std::vector<std::string>& sentences() const { return sentences_; }

 private:
  bool look_for_unwritten(const std::string& pass, const View& view, const Tensor& memory);

  std::set<std::string> kinds_;
  std::vector<std::string> sentences_;
};

}  // namespace vkdrift
