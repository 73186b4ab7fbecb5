#pragma once

#include "kernels/own/description.hpp"
#include "kernels/own/scope.hpp"
#include "kernels/shader/compiler.hpp"

// Expressions of a description, whose mistakes become InvalidProblem with their place.

namespace vkdrift {

/// Gives a failure of `function` its place in the config.
template <typename Function>
auto at_place(const std::string& place, Function function) {
  try {
    return function();
  } catch (const ExpressionError& error) {
    throw InvalidProblem(place, error.what());
  } catch (const ShaderError& error) {
    throw InvalidProblem(place, error.what());
  }
}

std::vector<double> numbers_of(const Expressions& expressions, const Scope& scope);
Shape counts_of(const Expressions& expressions, const Scope& scope);
std::size_t count_of(const Expression& expression, const Scope& scope);

}  // namespace vkdrift
