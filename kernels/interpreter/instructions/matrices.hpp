#pragma once

#include <functional>

#include "kernels/interpreter/instructions/families.hpp"

// What the instructions on cooperative matrices share. A matrix's elements are dealt out row after
// row, from the last of its holders to the first, so that a shader cannot count on the obvious
// order.

namespace vkdrift::interpreter {

const Type& matrix_type(Lowering& code, Id id);

/// Of integers.
Term multiply_add(Lowering& code, Term a, Term b, Term c);

/// The place of an invocation's first element in row-major order.
Term first_element(Lowering& code, const Type& matrix);

/// Where a matrix's holders leave values for each other. It is no memory of the shader's, and has
/// no races.
class Exchange {
 public:
  Exchange(Lowering& code, const Type& matrix) : code_(code), matrix_(matrix) {}

  void put(Term place, Term value);
  /// A matrix of the same holders, in row-major order from `first` on.
  void put_all(const Terms& elements, std::size_t first = 0);
  Term get(Term place, Scalar scalar);
  /// Until all holders are here.
  void wait();

 private:
  Lowering& code_;
  const Type& matrix_;
};

struct MatrixElement {
  Term row;
  Term column;
  Terms values;  ///< one of each operand
  /// Gives the result's element.
  std::function<void(Term)> set;
};

/// A loop over each invocation's elements. The result starts as the first operand.
Terms for_each_element(Lowering& code, const Type& matrix, const std::vector<Terms>& operands,
                       const std::function<void(const MatrixElement&)>& body);

/// A copy in consecutive slots, which steps may index.
Terms pinned_copy(Lowering& code, const Terms& terms);

}  // namespace vkdrift::interpreter
