#include "kernels/interpreter/instructions/families.hpp"

// The core's float instructions that are made of others. Matrices lie column after column.

namespace vkdrift::interpreter {
namespace {

Terms transposed(const Terms& matrix, std::size_t rows) {
  Terms result;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t at = row; at < matrix.size(); at += rows) result.push_back(matrix[at]);
  }
  return result;
}

Terms column(const Terms& matrix, std::size_t index, std::size_t rows) {
  Terms result;
  for (std::size_t row = 0; row < rows; ++row) result.push_back(matrix.at(index * rows + row));
  return result;
}

/// A vector on the left is a row, and one on the right a column.
Terms matrix_product(Lowering& code, std::size_t depth) {
  const Terms left = code.terms(3);
  const Terms right = code.terms(4);
  if (depth == 0 || std::max(left.size(), right.size()) > 16) refuse_malformed();
  const Terms rows = transposed(left, left.size() / depth);
  Terms result;
  for (std::size_t j = 0; j < right.size() / depth; ++j) {
    for (std::size_t i = 0; i < left.size() / depth; ++i)
      result.push_back(dot_product(code, column(rows, i, depth), column(right, j, depth)));
  }
  return result;
}

/// Of a square matrix without one row and one column.
Term cofactor(Lowering& code, const Terms& matrix, std::size_t side, std::size_t row,
              std::size_t place) {
  Terms rest;
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    if (i % side != row && i / side != place) rest.push_back(matrix[i]);
  }
  const Term minor = determinant_or_inverse(code, rest, false)[0];
  return (row + place) % 2 == 0 ? minor : code.apply(spv::OpFNegate, minor);
}

Terms remainders(Lowering& code, GLSLstd450 whole_part) {
  const Terms divisors = code.terms(4);
  Terms results = code.terms(3);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Term whole = code.apply(whole_part, code.apply(spv::OpFDiv, results[i], divisors.at(i)));
    results[i] = code.apply(spv::OpFSub, results[i], code.apply(spv::OpFMul, divisors[i], whole));
  }
  return results;
}

std::optional<Terms> algebraic_result(Lowering& code) {
  const auto left_type = [&]() -> const Type& { return code.type(code.operand(3).type); };
  switch (code.op()) {
    case spv::OpDot:
    case spv::OpVectorTimesMatrix:
    case spv::OpMatrixTimesVector:
    case spv::OpMatrixTimesMatrix:
      return matrix_product(code, left_type().length);
    case spv::OpOuterProduct:
      return matrix_product(code, 1);
    case spv::OpTranspose:
      return transposed(code.terms(3), std::min<std::size_t>(code.result_type().length, 4));
    case spv::OpMatrixTimesScalar:
      return transformed(code.terms(3), [&](Term term) {
        return code.apply(term.scalar.form == Form::plain ? spv::OpIMul : spv::OpFMul, term,
                          code.term(4));
      });
    case spv::OpFMod:
      return remainders(code, GLSLstd450Floor);
    case spv::OpFRem:
      return remainders(code, GLSLstd450Trunc);
    case spv::OpQuantizeToF16:
      return transformed(code.terms(3), [&](Term term) {
        return code.apply(spv::OpFConvert, term.scalar, code.apply(spv::OpFConvert, float16, term));
      });
    default:
      return std::nullopt;
  }
}

}  // namespace

Term dot_product(Lowering& code, const Terms& a, const Terms& b) {
  Term sum = code.apply(spv::OpFMul, a.at(0), b.at(0));
  for (std::size_t i = 1; i < a.size(); ++i)
    sum = code.apply(spv::OpFAdd, sum, code.apply(spv::OpFMul, a[i], b.at(i)));
  return sum;
}

Terms determinant_or_inverse(Lowering& code, const Terms& matrix, bool inverts) {
  if (matrix.size() == 1) return matrix;
  if (!is_one_of<std::size_t>(matrix.size(), {4, 9, 16})) refuse_malformed();
  const auto side = static_cast<std::size_t>(std::sqrt(matrix.size()));
  Terms cofactors;
  for (std::size_t i = 0; i < (inverts ? matrix.size() : side); ++i)
    cofactors.push_back(cofactor(code, matrix, side, i % side, i / side));
  const Term determinant = dot_product(code, column(matrix, 0, side), cofactors);
  if (!inverts) return {determinant};
  return transformed(transposed(cofactors, side),
                     [&](Term term) { return code.apply(spv::OpFDiv, term, determinant); });
}

bool lower_algebra(Lowering& code) {
  std::optional<Terms> result = algebraic_result(code);
  if (result) code.define(*result);
  return result.has_value();
}

}  // namespace vkdrift::interpreter
