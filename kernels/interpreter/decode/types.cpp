#include <fmt/core.h>

#include "kernels/interpreter/decode/lowering.hpp"

namespace vkdrift::interpreter {
namespace {

/// Sizes stop here, so that no product of them overflows.
constexpr std::size_t too_large = std::size_t{1} << 31U;

Scalar number_scalar(const Statement& declaration) {
  const std::uint32_t width = declaration[2];
  if (!is_one_of<std::uint32_t>(width, {8, 16, 32, 64})) refuse_malformed();
  Scalar scalar{static_cast<std::uint8_t>(width), true};
  if (declaration.op() == spv::OpTypeInt) {
    scalar.is_signed = declaration[3] != 0;
  } else if (width == 8) {
    throw Uninterpretable("arithmetic on 8-bit floats");
  } else if (width == 16) {
    scalar.form = declaration.size() > 3 ? Form::bf16 : Form::f16;
  } else {
    scalar.form = width == 32 ? Form::f32 : Form::f64;
  }
  return scalar;
}

}  // namespace

const Type& Lowering::type(Id id) {
  if (const auto found = types_.find(id); found != types_.end()) return found->second;
  const Nesting nesting(depth_, 4 * deepest_nesting);
  Type read = read_type(module.global(id));
  if (!read.members.empty() && !read.is_pointer()) measure(read);
  return types_.try_emplace(id, std::move(read)).first->second;
}

Type Lowering::read_type(const Statement& declaration) {
  Type type{.op = declaration.op(), .id = declaration[1]};
  const auto single = [&](Scalar scalar) {
    type.scalar = scalar;
    type.count = 1;
    type.packed_size = scalar.bytes();
    return type;
  };
  const auto sequence = [&](std::size_t length) {
    type.members = {declaration[2]};
    type.length = std::min(length, too_large);
    return type;
  };
  if (type.op == cooperative_matrix_type) {
    const auto [rows, columns] =
        type.rows_and_columns = {number_of(declaration[4]), number_of(declaration[5])};
    if (std::max(rows, columns) > 1024 || rows * columns - 1 >= most_scalars)
      throw Uninterpretable(fmt::format(
          "a cooperative matrix with a side above 1024, or more than {} elements", most_scalars));
    type.is_of_workgroup = number_of(declaration[3]) == spv::ScopeWorkgroup;
    type.holders = type.is_of_workgroup ? program.invocations() : setting.subgroup_size;
    if (!type.is_of_workgroup) {
      program.has_matrices = true;
      use_subgroups();
    }
    return sequence(ceil_div(rows * columns, type.holders));
  }
  if (type.op == tensor_layout_type || type.op == tensor_view_type) {
    const std::size_t rank = number_of(declaration[2]);
    if (rank == 0 || rank > 5) refuse_malformed();
    type.members = {operand_of(declaration[2]).type};
    type.length = type.op == tensor_layout_type ? 5 * rank + 1 : 2 * rank + 4;
    return type;
  }
  switch (type.op) {
    case spv::OpTypeVoid:
      return type;
    case spv::OpTypeBool:
      return single(boolean);
    case spv::OpTypeInt:
    case spv::OpTypeFloat:
      return single(number_scalar(declaration));
    case spv::OpTypePointer:
      type.members = {declaration[3]};
      return single(uint64);
    case spv::OpTypeImage:
    case spv::OpTypeSampler:
    case spv::OpTypeSampledImage:
      return single(uint64);
    case spv::OpTypeVector:
    case spv::OpTypeMatrix:
      return sequence(declaration[3]);
    case spv::OpTypeArray:
      return sequence(number_of(declaration[3]));
    case spv::OpTypeRuntimeArray:
      return sequence(0);
    case spv::OpTypeStruct:
      type.members.assign(declaration.words.begin() + 2, declaration.words.end());
      type.length = type.members.size();
      return type;
    default:
      throw UnknownInstruction(type.op);
  }
}

void Lowering::measure(Type& composite) {
  const std::size_t repeats = composite.op == spv::OpTypeStruct ? 1 : composite.length;
  for (const Id member : composite.members) {
    composite.count = std::min(composite.count + repeats * type(member).count, too_large);
    composite.packed_size =
        std::min(composite.packed_size + repeats * type(member).packed_size, too_large);
  }
}

void Lowering::append_scalars(Id id, std::vector<Scalar>& scalars) {
  const Nesting nesting(depth_, 4 * deepest_nesting);
  const Type& whole = type(id);
  if (whole.is_scalar()) return scalars.push_back(whole.scalar);
  for (std::size_t i = 0; whole.count > 0 && i < whole.length; ++i)
    append_scalars(whole.member(i), scalars);
}

std::vector<Scalar> Lowering::scalars_of(Id id) {
  if (type(id).count > most_scalars)
    throw Uninterpretable(fmt::format("a value has more than {} scalars", most_scalars));
  effort_ += type(id).count / 16;
  std::vector<Scalar> scalars;
  append_scalars(id, scalars);
  return scalars;
}

std::size_t Lowering::scalars_before(const Type& composite, std::size_t index) {
  if (composite.op != spv::OpTypeStruct) return index * type(composite.member(0)).count;
  std::size_t before = 0;
  for (std::size_t i = 0; i < index; ++i) before += type(composite.member(i)).count;
  return before;
}

}  // namespace vkdrift::interpreter
