#pragma once

#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>
#include "kernels/ops/problem.hpp"
#include "kernels/plan/params.hpp"

namespace vkdrift {

class ExpressionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The names that a config's expressions may use. Evaluating throws ExpressionError.
class Scope {
 public:
  void set(const std::string& name, double value) { numbers_[name] = value; }
  void add(const Params& params);
  /// As NAME.count, NAME.rank, NAME.shape[i] and NAME.strides[i].
  void add(const std::string& name, const Shape& shape);
  /// Its inputs, `output` and attrs.NAME.
  void add(const Problem& problem);

  /// Real arithmetic, as in "ceil_div(a.shape[-1], tile) * 2".
  [[nodiscard]] double number(const std::string& expression) const;
  /// The name of a list, such as "a.shape", or else one number.
  [[nodiscard]] std::vector<double> numbers(const std::string& expression) const;
  /// How many numbers that gives.
  [[nodiscard]] std::size_t length_of(const std::string& expression) const {
    return lists_.contains(expression) ? lists_.at(expression).size() : 1;
  }
  /// Replaces each {expression}.
  [[nodiscard]] std::string text(std::string_view pattern) const;

  [[nodiscard]] bool was_used(const std::string& name) const { return used_.contains(name); }

 private:
  void add_list(const std::string& name, std::vector<double> values);
  [[nodiscard]] double look_up(const std::string& name) const;

  std::map<std::string, double> numbers_;
  std::map<std::string, std::vector<double>> lists_;
  std::map<std::string, std::string> words_;
  mutable std::set<std::string> used_;
};

}  // namespace vkdrift
