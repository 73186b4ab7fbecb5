#pragma once

#include "kernels/interpreter/decode/lowering.hpp"
#include "kernels/interpreter/real.hpp"

// Each family's file has both its steps and the lowering that makes them.

namespace vkdrift::interpreter {

// Each lowers the current statement, or returns false for one of another family.
bool lower_constant(Lowering& code);
bool lower_composite(Lowering& code);
bool lower_algebra(Lowering& code);
bool lower_integer(Lowering& code);
bool lower_function(Lowering& code);
bool lower_memory(Lowering& code);
bool lower_synchronisation(Lowering& code);
bool lower_image(Lowering& code);
bool lower_subgroup(Lowering& code);
bool lower_matrix(Lowering& code);
bool lower_matrix_function(Lowering& code);
bool lower_tensor_addressing(Lowering& code);

Pointer lower_variable(Lowering& code);
/// Where a type with a layout of its own ends.
std::size_t laid_out_size(Lowering& code, const Type& type);
/// A built-in input's component. Throws Uninterpretable for one that compute shaders lack.
Term built_in(Lowering& code, spv::BuiltIn which, std::size_t component = 0);

// Those that work on each scalar alone; null for any other.
const Operation* integer_operation(spv::Op op);
const Operation* integer_operation(GLSLstd450 function);
const Operation* float_operation(spv::Op op);
const Operation* float_operation(GLSLstd450 function);
const Operation* function_operation(GLSLstd450 function);
const Operation* operation_for(spv::Op op);
const Operation* operation_for(GLSLstd450 function);

extern const Operation selection;
/// The exponent that `frexp` gives, as a float.
extern const Operation binary_exponent;

template <typename Key>
const Operation* find_operation(const std::map<Key, Operation>& table, Key key) {
  const auto found = table.find(key);
  return found != table.end() ? &found->second : nullptr;
}

/// The same bits as scalars of another width.
Terms recut(Lowering& code, const Terms& terms, Scalar to);
/// Between a float and an integer that stands for a share of its largest value.
Term to_normalised(Lowering& code, Term real, Scalar integer);
Term from_normalised(Lowering& code, Term integer);
Term dot_product(Lowering& code, const Terms& a, const Terms& b);
/// One scalar for a determinant.
Terms determinant_or_inverse(Lowering& code, const Terms& matrix, bool inverts);

/// An address `index` strides on. With a length, one outside it strays.
Term indexed(Lowering& code, Term address, Term index, std::uint64_t stride, std::uint64_t length);
/// Notes an access in the regions that it may reach.
void note_access(Lowering& code, Regions regions, Scalar scalar, bool writes);
Term load_scalar(Lowering& code, const Pointer& pointer, Scalar scalar, bool is_component);
void store_scalar(Lowering& code, const Pointer& pointer, Term value);
void store(Lowering& code, const Pointer& pointer, const Terms& terms);

}  // namespace vkdrift::interpreter
