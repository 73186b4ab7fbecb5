#include "kernels/own/evaluation.hpp"

#include <fmt/format.h>

namespace vkdrift {

std::vector<double> numbers_of(const Expressions& expressions, const Scope& scope) {
  std::vector<double> values;
  for (const Expression& expression : expressions)
    append(values, at_place(expression.place, [&] { return scope.numbers(expression.text); }));
  return values;
}

Shape counts_of(const Expressions& expressions, const Scope& scope) {
  Shape counts;
  for (const Expression& expression : expressions) {
    for (const double value : numbers_of({expression}, scope)) {
      if (value != std::trunc(value) || value < 0 || value > UINT32_MAX)
        throw InvalidProblem(
            expression.place,
            fmt::format(
                "it gives {}, which is no 32-bit count; ceil_div(a, b) divides and rounds up",
                value));
      counts.push_back(static_cast<std::size_t>(value));
    }
  }
  return counts;
}

std::size_t count_of(const Expression& expression, const Scope& scope) {
  const Shape counts = counts_of({expression}, scope);
  if (counts.size() != 1) throw InvalidProblem(expression.place, "it is a list; write one number");
  return counts[0];
}

}  // namespace vkdrift
